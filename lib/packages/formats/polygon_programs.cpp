#include "packages/formats/polygon_programs.hpp"

#include "packages/encoding.hpp"
#include "packages/formats/programs.hpp"
#include "packages/workshop.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

PackageProgram polygon_program(const Package& package, const Fields& source) {
  PackageProgram program = package_program(package, source.text("path").value_or("?"));
  if (is_polygon_python2(source)) program.obstacle = "it is in Python 2";
  const bool is_recent = source.text("type").value_or("").find("++2") != std::string::npos;
  if (program.source.language == "cpp")
    program.source.options = {"-O2", is_recent ? "-std=gnu++20" : "-std=gnu++17", "-static",
                              "-DONLINE_JUDGE"};
  return program;
}

// Polygon's property tests-wellformed: single spaces, and no blanks around lines or the file.
std::string well_formed(std::string_view text) {
  std::string tidy;
  for (text = trim(text); !text.empty();) tidy += join(split(take_line(text)), " ") + '\n';
  return tidy;
}

class PolygonGenerator {
 public:
  PolygonGenerator(const Package& package, const Fields& problem) : workshop_{*package.workshop} {
    for (const Fields& each : problem.section("files").section("executables").sections("executable")) {
      const Fields source = each.section("source");
      generators_[fs::path{source.text("path").value_or("")}.stem()] = polygon_program(package, source);
    }
    for (const Fields& each : problem.section("assets").section("solutions").sections("solution")) {
      if (each.text("tag") == "main") solution_ = polygon_program(package, each.section("source"));
    }
    for (const Fields& each : problem.section("properties").sections("property"))
      tidies_ |= each.text("name") == "tests-wellformed" && each.text("value") == "true";
  }

  fs::path make_input(const PolygonTest& test, std::size_t number) const {
    const Words words = command_words(test.command);
    if (words.empty()) bad_package(test.input + " is missing, and no command makes it. Restore it.");
    const auto generator = generators_.find(words[0]);
    if (generator == generators_.end())
      bad_package("The generator " + words[0] + " of " + test.input + " is missing. Restore it.");
    PlainRun run{.arguments = {words.begin() + 1, words.end()}};
    if (!test.from_file.empty()) run.fetch = {test.from_file, "0" + test.from_file, "00" + test.from_file};
    ProgramRun ran = workshop_.run_to_make(test.input, generator->second, std::move(run));
    if (!test.from_file.empty()) {
      if (ran.files.empty())
        bad_package(words[0] + " wrote no file " + test.from_file + " for " + test.input + ". Correct it.");
      ran.output = std::move(ran.files.begin()->second);
    }
    return workshop_.keep(std::to_string(number) + ".in", tidies_ ? well_formed(ran.output) : ran.output);
  }

  fs::path make_answer(const Json& entry, const PolygonTest& test, std::size_t number,
                       const Content& input) const {
    const std::string input_file = entry.value("input_file", "");
    const std::string output_file = entry.value("output_file", "");
    PlainRun run;
    (input_file.empty() ? run.input : run.files.emplace_back(File{input_file}).bytes) =
        as_programs_see_it(input);
    if (!output_file.empty()) run.fetch = {output_file};
    ProgramRun ran = workshop_.run_to_make(test.answer, solution_, std::move(run));
    if (!output_file.empty() && ran.files.empty())
      bad_package(solution_.name + " wrote no " + output_file + ". Correct it.");
    return workshop_.keep(std::to_string(number) + ".ans",
                          output_file.empty() ? ran.output : ran.files.at(output_file));
  }

 private:
  Workshop& workshop_;
  std::map<std::string, PackageProgram> generators_;
  PackageProgram solution_{"The main solution", {}, "problem.xml names none"};
  bool tidies_{};
};

}  // namespace

bool is_polygon_python2(const Fields& source) {
  const std::string type = source.text("type").value_or("");
  return type == "python.2" || type.starts_with("python.pypy2");
}

void add_polygon_tests(Draft& draft, const Package& package, const Fields& problem,
                       const std::vector<PolygonTest>& tests) {
  const auto lacks_answer = [&](const PolygonTest& test) {
    return !package.has(test.answer) && !draft.entry.contains("interactor");
  };
  std::vector<std::size_t> lacking;
  for (const PolygonTest& test : tests) {
    if (!package.has(test.input) || lacks_answer(test)) lacking.push_back(draft.tests.size());
    const auto content = [&](const std::string& path) {
      return package.has(path) ? Content{package.file(path)} : Content{};
    };
    draft.tests.push_back({content(test.input), content(test.answer)});
    draft.test_names.push_back(test.input);
  }
  if (lacking.empty()) return;
  if (package.workshop == nullptr || !package.workshop->is_open()) {
    const PolygonTest& first = tests[lacking[0]];
    bad_package((package.has(first.input) ? first.answer : first.input) +
                " is missing, as in Polygon's standard packages. As an admin of a running judged you can "
                "have it generated; or else download the Linux package, or run doall.sh.");
  }
  const PolygonGenerator generator{package, problem};
  package.workshop->for_each(lacking.size(), [&](std::size_t place) {
    const std::size_t index = lacking[place];
    TestFiles& files = draft.tests[index];
    if (!package.has(tests[index].input)) files.input = generator.make_input(tests[index], index);
    if (lacks_answer(tests[index]))
      files.answer = generator.make_answer(draft.entry, tests[index], index, files.input);
  });
  draft.generated_tests = lacking.size();
}

void add_polygon_validators(Draft& draft, const Package& package, const Fields& problem,
                            const std::string& testset, const std::vector<PolygonTest>& tests) {
  const Fields assets = problem.section("assets");
  for (const Fields& listed :
       (assets.has("validators") ? assets.section("validators") : assets).sections("validator")) {
    InputValidator& validator = draft.validators.emplace_back(
        InputValidator{polygon_program(package, listed.section("source")), {0}});
    for (const PolygonTest& test : tests) {
      Words& words = validator.arguments.emplace_back(Words{"--testset", testset});
      if (!test.group.empty()) words.insert(words.end(), {"--group", test.group});
    }
  }
}

}  // namespace judged::packages
