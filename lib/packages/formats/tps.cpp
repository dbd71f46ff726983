// Tasks of the IOI's Task Preparation System: its own folders, and what it exports for CMS.
#include "base/archive.hpp"
#include "base/file.hpp"
#include "packages/formats/cms.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/settings.hpp"
#include "packages/labels.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// TPS itself checks no label. Its juries name one way in which a solution fails, and allow any other.
std::optional<Expectation> tps_label(const std::string& label) {
  using enum Verdict;
  const Expectation::Verdicts failures{WA, TLE, RE};
  if (is_one_of(label, "model_solution correct")) return expecting({});
  if (is_one_of(label, "incorrect protocol_violation security_violation")) return expecting({WA}, failures);
  if (label == "time_limit") return expecting({TLE}, failures);
  if (is_one_of(label, "runtime_error memory_limit")) return expecting({RE}, failures);
  if (label == "time_limit_and_runtime_error") return expecting({TLE, RE}, failures);
  if (label == "partially_correct") return Expectation{.min_score = 0.01, .below_best_score = true};
  return std::nullopt;
}

std::string without_secret_parts(std::string_view text) {
  std::string kept;
  for (bool is_secret = false; !text.empty();) {
    const std::string_view line = take_line(text);
    is_secret |= line.find("BEGIN SECRET") != std::string_view::npos;
    if (!is_secret) kept.append(line) += '\n';
    is_secret &= line.find("END SECRET") == std::string_view::npos;
  }
  return kept;
}

class TpsReader {
 public:
  explicit TpsReader(const Package& package)
      : package_{package},
        files_{package},
        problem_{json("problem.json")},
        is_export_{problem_.has("task_type")},
        draft_{.id = package.name} {}

  Draft read() {
    problem_.ignore("description tps_web_url protocol_version feedback_level score_mode score_precision");
    const std::string type = problem_.required_text(is_export_ ? "task_type" : "type");
    is_communication_ = lower_case(trim(type)) == "communication";
    if (!is_communication_ && lower_case(trim(type)) != "batch")
      unsupported("tasks of the type " + in_quotes(type));
    is_export_ ? read_export() : read_source_folder();
    if (draft_.id.ends_with("-CMS")) draft_.id = task_.name;
    read_tests();
    subtasks_ = add_cms_task(draft_, package_, task_);
    is_export_ ? add_exported_solutions() : add_listed_solutions();
    const auto statement = package_.first_of({"statement/index.md", "statement/en.md"});
    set_statement(draft_, statement ? read_statement(draft_, package_, *statement) : StatementText{}, "");
    add_public_files(draft_, package_,
                     {{"statement"}, {"statement/en.pdf", "statements/en.pdf", "statement/index.pdf"}});
    files_.name_unread(draft_.notes);
    return std::move(draft_);
  }

 private:
  Fields json(const fs::path& file) try {
    Json values = parse_json(package_.text(file));
    if (!values.is_object()) throw BadJson{"it is not an object"};
    return files_.add(package_.shown(file), std::move(values));
  } catch (const BadJson& fault) {
    bad_package(package_.shown(file) + " cannot be read as JSON: " + fault.what() + ". Correct it.");
  }

  void read_export() {
    task_.name = problem_.required_text("code");
    draft_.entry["name"] = problem_.text("name").value_or(task_.name);
    set_cms_limits(draft_, problem_.required_number("time_limit", 1e-3, 1e9),
                   problem_.required_number("memory_limit", 1, 1e15) / (1U << 20U));
    read_type_parameters();
    for (const fs::path& file : package_.list("graders")) task_.graders[file.filename()] = file;
    if (is_communication_) task_.manager = "graders/manager.cpp";
    task_.checker = package_.first_of({"checker/checker.cpp"});
    for (const fs::path& file : package_.list("subtasks")) {
      const Fields subtask = json(file);
      const std::string stem = file.stem();
      task_.subtasks.push_back({stem.substr(stem.find('-') + 1), subtask.required_number("score", 0, 1e9),
                                subtask.texts("testcases").value_or(Words{})});
    }
    for (const fs::path& file : package_.list("attachments")) {
      if (extension_of(file) == ".zip") unzip_attachments(file);
    }
  }

  // The first protocol has an object as JSON text, and the second a list.
  void read_type_parameters() {
    Json given = problem_.value("task_type_params");
    try {
      if (given.is_string()) given = parse_json(given.get<std::string>());
    } catch (const BadJson&) {
      problem_.reject("task_type_params", "a list, or an object as JSON text");
    }
    Json named = Json::object();
    if (given.is_array() && given.size() == 3) {
      if (is_communication_) named = {{"num_processes", given[0]}, {"user_io", given[2]}};
      if (!is_communication_ && given[1].size() == 2)
        named = {{"0_inputfile", given[1][0]}, {"1_outputfile", given[1][1]}};
    } else if (given.is_object()) {
      for (const auto& [key, value] : given.items()) {
        const std::string start =
            is_communication_ ? "task_type_parameters_Communication_" : "task_type_parameters_Batch_";
        named[replace_all(replace_all(key, start + "io_", ""), start, "")] = value;
      }
    }
    const Fields parameters = files_.add("task_type_params", std::move(named));
    parameters.ignore("compilation output_eval");  // the files tell these
    read_communication(parameters);
    const std::string input = parameters.text("0_inputfile").value_or("");
    const std::string output = parameters.text("1_outputfile").value_or("");
    if (!input.empty() || !output.empty())
      draft_.entry.update({{"io_mode", "file"}, {"input_file", input}, {"output_file", output}});
  }

  void read_communication(const Fields& fields) {
    task_.processes = fields.integer("num_processes", 1, 1000).value_or(1);
    task_.user_io = fields.choice("user_io", {"std_io", "fifo_io"});
  }

  void unzip_attachments(const fs::path& zip) try {
    constexpr std::size_t most_bytes = 64U << 20U;
    const Fd file = open_file(package_.file(zip));
    ArchiveReader reader{file.get(), ArchiveReader::Format::zip};
    std::size_t size = 0;
    std::array<char, 1 << 16> buffer;
    while (const auto member = reader.next()) {
      if (member->kind != ArchiveMember::Kind::file || !member->path) continue;
      std::string bytes;
      for (std::size_t count = 0; size <= most_bytes && (count = reader.read(buffer)) > 0; size += count)
        bytes.append(buffer.data(), count);
      if ((size += 4096) > most_bytes)
        unsupported("attachments of more than 64 MB, as in " + package_.shown(zip));
      task_.attachments[fs::path{*member->path}.filename()] = std::move(bytes);
    }
  } catch (const BadArchive& fault) {
    bad_package(package_.shown(zip) + " cannot be read: " + fault.what() + ". Replace it.");
  }

  void read_source_folder() {
    problem_.ignore("code grader_name");
    task_.name = problem_.required_text("name");
    draft_.entry["name"] = problem_.text("title").value_or(task_.name);
    set_cms_limits(draft_, problem_.required_number("time_limit", 1e-3, 1e9),
                   problem_.required_number("memory_limit", 1, 1e9));
    read_communication(problem_);
    if (!package_.has("tests/mapping"))
      bad_package(
          "It is a TPS task whose tests have not been generated. Run `tps gen` in it, or import its export "
          "for CMS.");
    if (problem_.flag("has_manager").value_or(is_communication_)) task_.manager = "grader/manager.cpp";
    if (problem_.flag("has_checker").value_or(!is_communication_)) task_.checker = "checker/checker.cpp";
    if (task_.manager && task_.checker) unsupported("a checker of the manager's output");
    if (problem_.flag("has_grader").value_or(true)) {
      for (const auto& [key, folder] :
           {std::pair{"cpp", "cpp"}, {"java", "java"}, {"pascal", "pas"}, {"python", "py"}}) {
        if (!problem_.flag(std::string{key} + "_enabled").value_or(is_one_of(key, "cpp java"))) continue;
        task_.graders.merge(files_of_program(package_, fs::path{"grader"} / folder));
      }
    }
    read_public_files();
    read_listed_subtasks();
  }

  // Only what public/files hands out. The lines that name a grader of the judge's give it without its
  // secrets.
  void read_public_files() {
    for (const auto& [name, path] : files_of_program(package_, "public"))
      task_.attachments[fs::path{name}.filename()] = package_.file(path);
    const std::string grader_name = problem_.text("grader_name").value_or("grader");
    for (const std::string& line :
         split(package_.has("public/files") ? package_.text("public/files") : "", "\n")) {
      const Words words = split(replace_all(replace_all(line, "PROBLEM_NAME_PLACE_HOLDER", task_.name),
                                            "GRADER_NAME_PLACE_HOLDER", grader_name));
      if (words.size() == 2 && words[0] == "grader" && package_.has("grader/" + words[1]))
        task_.attachments[fs::path{words[1]}.filename()] =
            without_secret_parts(package_.text("grader/" + words[1]));
    }
  }

  void read_listed_subtasks() {
    std::map<std::string, Words> tests;
    for (const std::string& line : split(package_.text("tests/mapping"), "\n")) {
      const Words words = split(line);
      if (words.size() == 2) tests[words[0]].push_back(words[1]);
      if (words.size() != 2 && !words.empty())
        bad_package("tests/mapping has the line " + in_quotes(line) + ". Run `tps gen` again.");
    }
    const Fields listed = json("subtasks.json");
    listed.ignore("global_validators subtask_sensitive_validators");
    const Fields all = listed.required_section("subtasks");
    std::multimap<double, CmsTask::Subtask> in_order;
    for (const std::string& name : all.all_keys()) {
      const Fields subtask = all.section(name);
      subtask.ignore("validators");
      in_order.insert({subtask.required_number("index", 0, 1e9),
                       {name, subtask.required_number("score", 0, 1e9), tests[name]}});
    }
    for (auto& [index, subtask] : in_order) task_.subtasks.push_back(std::move(subtask));
  }

  void read_tests() {
    for (const fs::path& input : package_.list("tests")) {
      if (input.extension() != ".in") continue;
      const fs::path answer = fs::path{input}.replace_extension(".out");
      // A manager reads no answer.
      task_.tests[input.stem()] = {package_.file(input), task_.manager ? Content{} : package_.file(answer)};
    }
  }

  ExampleSolution& add_solution(const fs::path& file, const std::string& label) {
    ExampleSolution& solution = draft_.solutions.emplace_back(example_solution(package_, file, label));
    solution.sets_time_limit = is_one_of(label, "model_solution correct");
    return solution;
  }

  void add_exported_solutions() {
    for (const fs::path& folder : package_.list("solutions")) {
      for (const fs::path& file : package_.list(folder)) {
        ExampleSolution& solution = add_solution(file, folder.filename());
        if (const auto expected = tps_label(solution.label)) solution.expectations = {*expected};
      }
    }
  }

  void add_listed_solutions() {
    const Fields all = package_.has("solutions.json") ? json("solutions.json") : Fields{};
    for (const std::string& name : all.all_keys()) {
      const Fields listed = all.section(name);
      const Fields exceptions = listed.section("except");
      ExampleSolution& solution = add_solution(fs::path{"solution"} / name, listed.required_text("verdict"));
      solution.sets_time_limit &= exceptions.all_keys().empty();
      std::map<std::string, std::set<std::size_t>> tests_by_label;
      for (const auto& [subtask, tests] : subtasks_)
        tests_by_label[exceptions.text(subtask).value_or(solution.label)].insert(tests.begin(), tests.end());
      for (auto& [label, tests] : tests_by_label) {
        auto expected = tps_label(label);
        if (!expected) continue;
        expected->tests = std::move(tests);
        solution.expectations.push_back(std::move(*expected));
      }
    }
  }

  const Package& package_;
  SettingsFiles files_;
  Fields problem_;
  bool is_export_;
  bool is_communication_{};
  Draft draft_;
  CmsTask task_;
  std::map<std::string, std::set<std::size_t>> subtasks_;
};

}  // namespace

Format tps_format() {
  return {"TPS",
          [](const fs::path& path) {
            const Package folder{path};
            return folder.has("problem.json") &&
                   folder.first_of({"subtasks.json", "subtasks", "graders", "gen/data"});
          },
          [](const Package& package, const DraftSink& take) { take(TpsReader{package}.read()); }};
}

}  // namespace judged::packages
