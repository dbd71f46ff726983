// Packages from Polygon.
#include <fmt/core.h>

#include "base/text.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/groups.hpp"
#include "packages/formats/languages.hpp"
#include "packages/formats/polygon_programs.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/settings.hpp"
#include "packages/labels.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

std::optional<Expectation> polygon_tag(const std::string& tag) {
  using enum Verdict;
  if (tag == "main" || tag == "accepted") return expecting({});
  if (tag == "rejected") return expecting({WA, TLE, RE});
  if (tag == "wrong-answer" || tag == "presentation-error") return expecting({WA});
  if (tag == "time-limit-exceeded") return expecting({TLE});
  if (tag == "memory-limit-exceeded") return expecting({MLE});
  if (tag == "time-limit-exceeded-or-accepted") return expecting({}, {TLE});
  if (tag == "time-limit-exceeded-or-memory-limit-exceeded") return expecting({TLE, MLE});
  return std::nullopt;
}

// Fills in a pattern such as "tests/%02d". It comes from outside, so printf must not see it.
std::string numbered_path(const std::string& pattern, std::size_t number) {
  const std::size_t start = pattern.find('%');
  const std::size_t end =
      start == std::string::npos ? start : pattern.find_first_not_of("0123456789", start + 1);
  if (end == std::string::npos || pattern[end] != 'd' || end - start > 3)
    bad_package("problem.xml has the path pattern " + in_quotes(pattern) + ". Give one such as tests/%02d.");
  const int width = std::stoi("0" + pattern.substr(start + 1, end - start - 1));
  return fmt::format("{}{:0{}}{}", pattern.substr(0, start), number, std::max(width, 1),
                     pattern.substr(end + 1));
}

std::string attribute(const Fields& element, const std::string& name) {
  return element.text(name).value_or("");
}

class PolygonReader {
 public:
  explicit PolygonReader(const Package& package)
      : package_{package},
        files_{package},
        problem_{files_.xml("problem.xml")},
        judging_{problem_.section("judging")},
        assets_{problem_.section("assets")},
        draft_{.id = package.name} {}

  Draft read() {
    // Polygon names its zips like "short-name-7$linux".
    const std::string short_name = attribute(problem_, "short-name");
    if (draft_.id.find('$') != std::string::npos && !short_name.empty()) draft_.id = short_name;
    problem_.ignore("revision url statements tutorials materials documents stresses tags");
    judging_.ignore("cpu-name cpu-speed");
    assets_.ignore("validator validators");
    if (judging_.number("run-count").value_or(1) > 1) unsupported("Polygon's problems that run twice");
    if (assets_.has("scorer")) unsupported("Polygon's scorers");
    for (const Fields& property : problem_.section("properties").sections("property")) {
      property.ignore("value");
      if (const std::string name = attribute(property, "name"); name != "tests-wellformed")
        draft_.notes.push_back("The property " + in_quotes(name) + " in problem.xml is not applied.");
    }
    check_files();
    choose_testset();
    read_limits();
    add_programs();
    add_tests();
    add_groups();
    add_graders();
    add_statement();
    add_solutions();
    files_.name_unread(draft_.notes);
    return std::move(draft_);
  }

 private:
  void check_files() {
    const Fields files = problem_.section("files");
    files.ignore("executables");
    for (const Fields& file : files.section("resources").sections("file")) {
      file.ignore("type for-types main stages");
      const std::string path = attribute(file, "path");
      for (const Fields& asset : file.section("assets").sections("asset")) {
        const std::string name = attribute(asset, "name");
        if (name == "solution") {
          const std::string language = language_called(attribute(file, "for-types"));
          if (!language.empty()) graders_[language][fs::path{path}.filename()] = path;
          if (language.empty()) draft_.notes.push_back(path + " is left out, as judged lacks its language.");
          has_graders_ = true;
        } else if (name != "validator" && !extension_of(path).starts_with(".h"))
          draft_.notes.push_back(fmt::format("{} comes with the {} only if that includes it.", path, name));
      }
    }
  }

  void add_graders() {
    if (has_graders_ && graders_.empty()) unsupported("the language of any of its graders");
    for (const auto& [language, files] : graders_)
      add_grader(draft_, language, grader_of_files(package_, language, files));
  }

  void choose_testset() {
    const std::vector<Fields> all = judging_.sections("testset");
    if (all.empty()) bad_package("problem.xml has no testset. Download the package from Polygon again.");
    const auto name_of = [](const Fields& testset) { return attribute(testset, "name"); };
    const auto usual = std::ranges::find(all, "tests", name_of);
    const Fields& chosen = usual == all.end() ? all.front() : *usual;
    testset_ = chosen;
    for (const Fields& other : all) {
      if (&other == &chosen) continue;
      other.ignore(join(other.all_keys(), " "));
      draft_.notes.push_back("The testset " + in_quotes(name_of(other)) + " is left out; only " +
                             in_quotes(name_of(chosen)) + " is judged.");
    }
  }

  double amount(const char* key) const {
    const auto value = testset_.positive(key);
    if (!value || *value > 1e15) testset_.reject(key, "a number above 0");
    return *value;
  }

  void read_limits() {
    draft_.entry["time_limit_cpu"] = amount("time-limit") / 1000;
    draft_.entry["memory_limit_kb"] = static_cast<std::int64_t>(amount("memory-limit") / 1024);
    draft_.entry["compiler_options"] = "-O2 -std=gnu++20 -static -DONLINE_JUDGE";
    const auto file_name = [&](const char* key) {
      const std::string name = attribute(judging_, key);
      return name == "stdin" || name == "stdout" ? "" : name;
    };
    const std::string input = file_name("input-file");
    const std::string output = file_name("output-file");
    if (input.empty() && output.empty()) return;
    if (assets_.has("interactor")) unsupported("an interactive problem with an input-file or output-file");
    draft_.entry.update({{"io_mode", "file"}, {"input_file", input}, {"output_file", output}});
  }

  Json program(const Fields& asset, const std::string& role) {
    const Fields source = asset.section("source");
    const fs::path path = attribute(source, "path");
    if (path.empty()) source.reject("path", "the name of a source file");
    if (is_polygon_python2(source)) unsupported("Python 2, in " + path.string(), "Convert it to Python 3.");
    const auto copy = package_.first_of({path, asset.section("copy").text("path").value_or(path)});
    Json fields = add_program(package_, copy.value_or(path), role, "testlib", draft_);
    // Older sources may use what C++20 took away.
    if (fields.contains("compiler_options") && attribute(source, "type").find("++2") == std::string::npos)
      fields["compiler_options"] = "-O2 -std=gnu++17 -static";
    return fields;
  }

  void add_programs() {
    for (const char* role : {"checker", "interactor"}) {
      const Fields asset = assets_.section(role);
      asset.ignore("binary copy testset");
      asset.section("source").ignore("path type");
      if (const std::string type = asset.text("type").value_or("testlib"); type != "testlib")
        unsupported(fmt::format("a {} of the type {}", role, in_quotes(type)));
    }
    const bool interactive = assets_.has("interactor");
    if (interactive) draft_.entry["interactor"] = program(assets_.section("interactor"), "interactor");
    if (assets_.has("checker")) {
      const Fields checker = assets_.section("checker");
      const std::string name = attribute(checker, "name");
      const Json stock = name.starts_with("std::") ? stock_checker(fs::path{name.substr(5)}.stem()) : Json{};
      // Only wcmp's stand-in agrees with it on every output.
      const std::string source = attribute(checker.section("source"), "path");
      const bool has_source = !source.empty() && package_.has(source) && package_.has("files/testlib.h");
      const bool built_in = !stock.is_null() && !interactive && (name == "std::wcmp.cpp" || !has_source);
      draft_.entry["checker"] = built_in ? stock : program(checker, "checker");
    } else if (!interactive) {
      draft_.notes.emplace_back("It names no checker, so tokens are compared.");
    }
    if (programs_mention(draft_, {"checker.group()", "checker.testset()"}))
      draft_.notes.emplace_back("Its checker asks for a test's group or testset, and is told neither.");
  }

  void add_tests() {
    tests_ = testset_.section("tests").sections("test");
    if (amount("test-count") > 50'000) unsupported("more than 50,000 tests");
    const auto count = static_cast<std::size_t>(amount("test-count"));
    if (count < tests_.size() || count == 0) testset_.reject("test-count", "the number of its tests");
    tests_.resize(count);
    const auto path_of = [&](const char* pattern, std::size_t index) {
      return numbered_path(attribute(testset_, pattern), index + 1);
    };
    std::vector<PolygonTest> listed;
    for (const Fields& test : tests_) {
      test.ignore("method description");
      listed.push_back({path_of("input-path-pattern", listed.size()),
                        path_of("answer-path-pattern", listed.size()), attribute(test, "cmd"),
                        attribute(test, "from-file"), attribute(test, "group")});
    }
    add_polygon_tests(draft_, package_, problem_, listed);
    add_polygon_validators(draft_, package_, problem_, attribute(testset_, "name"), listed);
    for (std::size_t index = 0; index < count; ++index) {
      if (tests_[index].flag("sample").value_or(false)) draft_.samples.push_back(draft_.tests[index]);
    }
    if (const std::string next = path_of("input-path-pattern", count); package_.has(next))
      draft_.notes.push_back("The tests from " + next + " on are left out, as test-count ends before them.");
  }

  void apply_group(const Fields& stated, std::vector<GroupDraft>& groups) {
    stated.ignore("feedback-policy");
    const auto named = [&](const std::string& name) {
      return std::ranges::find(groups, name, &GroupDraft::name);
    };
    const auto group = named(attribute(stated, "name"));
    if (group == groups.end()) {
      stated.ignore("points points-policy dependencies");
      draft_.notes.push_back("The group " + in_quotes(attribute(stated, "name")) +
                             " has no tests, so its points and dependencies are left out.");
      return;
    }
    for (const Fields& needed : stated.section("dependencies").sections("dependency")) {
      const std::string name = attribute(needed, "group");
      if (named(name) != groups.end()) {
        group->depends_on.push_back(name);
      } else {
        draft_.notes.push_back("The group " + in_quotes(group->name) + " depends on " + in_quotes(name) +
                               ", which has no tests and so always passes.");
      }
    }
    if (stated.choice("points-policy", {"complete-group", "each-test"}) != "complete-group")
      return stated.ignore_if("points", group->score);
    if (const double points = stated.number("points").value_or(0); points != 0) group->score = points;
    group->scoring = "all";
    group->stop_at_first_failure = true;
    group->test_scores.clear();
  }

  void add_groups() {
    std::vector<GroupDraft> groups;
    for (std::size_t index = 0; index < tests_.size(); ++index) {
      const std::string name = tests_[index].text("group").value_or("tests");
      auto group = std::ranges::find(groups, name, &GroupDraft::name);
      if (group == groups.end()) group = groups.insert(group, {.name = name});
      group->tests.push_back(index + 1);
      group->score += group->test_scores.emplace_back(tests_[index].number("points").value_or(0));
    }
    for (const Fields& stated : testset_.section("groups").sections("group")) apply_group(stated, groups);
    const bool has_points = std::ranges::any_of(groups, [](const auto& group) { return group.score != 0; });
    const bool takes_parts = has_points && std::ranges::count(groups, "all", &GroupDraft::scoring) == 0;
    if (!takes_parts && programs_mention(draft_, {"quitp", "_pc(", "_points", "points ", "partially"})) {
      draft_.notes.push_back(
          fmt::format("Its checker or interactor may give a part of a test's points. That is a failure {}.",
                      has_points ? "of the whole group where the policy is complete-group"
                                 : "of the whole problem, as problem.xml gives no test any points"));
    }
    const bool in_percent =
        testset_.over(judging_).flag("treat-points-from-checker-as-percent").value_or(false);
    for (const char* role : {"checker", "interactor"}) {
      if ((in_percent || has_points) && draft_.entry.contains(role) &&
          draft_.entry.at(role).contains("source"))
        draft_.entry[role]["points"] = in_percent ? "percent" : "absolute";
    }
    has_points ? set_groups(draft_, std::move(groups)) : set_pass_fail(draft_);
  }

  // Returns the language of the name that it took.
  std::string add_name() {
    std::optional<std::string> language;
    for (const Fields& name : problem_.section("names").sections("name")) {
      name.ignore("language value main");
      if (language && attribute(name, "language") != "english") continue;
      language = name.text("language").value_or("english");
      draft_.entry["name"] = attribute(name, "value");
    }
    return language.value_or("english");
  }

  void add_statement() {
    const std::string language = add_name();
    const fs::path sections = fs::path{"statement-sections"} / language;
    const fs::path whole = fs::path{"statements"} / language;

    std::string latex;
    for (const auto& [file, heading] : {std::pair{"legend.tex", ""},
                                        {"input.tex", "\\InputFile"},
                                        {"output.tex", "\\OutputFile"},
                                        {"interaction.tex", "\\Interaction"},
                                        {"scoring.tex", "\\Scoring"},
                                        {"notes.tex", "\\Note"}}) {
      if (package_.has(sections / file))
        latex += fmt::format("{}\n\n{}\n\n", heading, package_.text(sections / file));
    }
    const auto file =
        package_.first_of({whole / "problem.tex", fs::path{"statements/.html"} / language / "problem.html"});
    const bool from_file = latex.empty() && file;

    // The statement's examples may differ from the tests, as an interactive problem's do.
    std::vector<TestFiles> examples;
    while (true) {
      const std::string example = fmt::format("example.{:02}", examples.size() + 1);
      const auto answer = package_.first_of({sections / (example + ".a"), whole / (example + ".a")});
      if (!answer) break;
      examples.push_back({package_.file(answer->parent_path() / example), package_.file(*answer)});
    }
    if (examples.empty() && !draft_.entry.contains("interactor")) examples = draft_.samples;
    if (from_file && file->extension() == ".html") examples.clear();  // it shows them itself
    set_statement(draft_, from_file ? read_statement(draft_, package_, *file) : latex_to_markdown(latex),
                  samples_section(examples));
    add_public_files(draft_, package_,
                     {.figure_folders = {from_file ? file->parent_path() : sections, whole},
                      .pdfs = {fs::path{"statements/.pdf"} / language / "problem.pdf"},
                      .attachments = public_materials()});
  }

  std::vector<fs::path> public_materials() {
    std::vector<fs::path> paths;
    for (const Fields& material : problem_.section("materials").sections("material")) {
      const std::string path = attribute(material, "path");
      if (attribute(material, "publish") == "with-statement") {
        paths.emplace_back(path);
      } else {
        draft_.notes.push_back("The material " + in_quotes(path) +
                               " is left out, as it is not published with the statement.");
      }
    }
    return paths;
  }

  void add_solutions() {
    for (const Fields& listed : assets_.section("solutions").sections("solution")) {
      listed.ignore("binary note");
      const Fields source = listed.section("source");
      ExampleSolution solution =
          example_solution(package_, attribute(source, "path"), attribute(listed, "tag"));
      if (const auto expected = polygon_tag(solution.label)) solution.expectations.push_back(*expected);
      if (is_polygon_python2(source)) solution.skip_reason = "Python 2";
      if (language_called(attribute(source, "type")) == "pypy3") solution.language = "pypy3";
      solution.sets_time_limit = solution.label == "main" || solution.label == "accepted";
      draft_.solutions.push_back(std::move(solution));
    }
  }

  const Package& package_;
  SettingsFiles files_;
  Fields problem_;
  Fields judging_;
  Fields assets_;
  Fields testset_;
  std::vector<Fields> tests_;
  std::map<std::string, ProgramFiles> graders_;  // by language
  bool has_graders_{};
  Draft draft_;
};

}  // namespace

Format polygon_format() {
  return {"Polygon", [](const fs::path& path) { return Package{path}.has("problem.xml"); },
          [](const Package& package, const DraftSink& take) { take(PolygonReader{package}.read()); }};
}

}  // namespace judged::packages
