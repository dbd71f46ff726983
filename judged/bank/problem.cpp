#include "judged/bank/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "judged/bank/entry_parts.hpp"
#include "judged/bank/samples.hpp"
#include "judged/bank/test_files.hpp"
#include "protocol/limits.hpp"

namespace judged {
namespace {

constexpr std::size_t max_name_bytes = 200;

bool is_file_name(const std::string& name) {
  const auto unsafe = [](unsigned char byte) { return byte < ' ' || byte == '/' || byte == '\\'; };
  return !name.empty() && name.size() <= max_name_bytes && name != "." && name != ".." &&
         std::ranges::none_of(name, unsafe);
}

void note_defaults(const Fields& fields, const Limits& limits, ProblemNotes& notes) {
  for (const auto& [key, value] :
       {std::pair{"time_limit_cpu", to_seconds(limits.cpu)},
        std::pair{"time_limit_wall", to_seconds(limits.wall)},
        std::pair{"memory_limit_kb", static_cast<double>(to_kibibytes(limits.memory))}}) {
    if (!fields.has(key)) notes.defaults.push_back(fmt::format("{} = {}", key, value));
  }
  if (limits.wall < limits.cpu)
    notes.warnings.emplace_back("time_limit_wall is below time_limit_cpu, which so never applies");
}

std::string read_file_name(Fields& fields, const std::string& key, const std::string& otherwise) {
  std::string name = fields.text(key).value_or(otherwise);
  const bool is_the_source = name == "main" || name.starts_with("main.p") || name.starts_with("main.c");
  if (!name.empty() && (!is_file_name(name) || is_the_source))
    fields.reject(key, "a file name other than the program's");
  return name;
}

void read_io_mode(Fields& fields, Problem& problem) {
  const IoMode usual = problem.interactor        ? IoMode::interactive
                       : fields.has("evaluator") ? IoMode::function
                                                 : IoMode::stdio;
  problem.io_mode =
      read_enum<IoMode>(fields, "io_mode", {io_mode_names.begin(), io_mode_names.end()}).value_or(usual);
  if (problem.interactor.has_value() != (problem.io_mode == IoMode::interactive))
    fields.reject("io_mode", "interactive if, and only if, there is an interactor");
  if (problem.io_mode == IoMode::function && problem.harness.empty())
    fields.reject("harness", "given for io_mode function, unless there is an evaluator");
  if (problem.io_mode != IoMode::file) return;
  problem.input_file = read_file_name(fields, "input_file", problem.id + ".in");
  problem.output_file = read_file_name(fields, "output_file", problem.id + ".out");
  if (problem.input_file == problem.output_file) fields.reject("output_file", "another name than input_file");
}

// Every program would be wrong on these. Windows PowerShell's `>` writes UTF-16.
void refuse_unreadable_tests(const Problem& problem) {
  for (const Test& test : problem.tests) {
    for (const std::string& name : {test.input, test.answer}) {
      if (name.empty()) continue;
      std::string start(1024, '\0');
      start.resize(read_some(open_file(problem.data_dir / name).get(), start));
      if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
        throw BadValue{name + " is UTF-16; save it as UTF-8, or set binary to true"};
      if (start.find('\n') == std::string::npos && trim(start).find('\r') != std::string_view::npos)
        throw BadValue{name +
                       " ends its lines with CR alone; save it with LF or CRLF, or set binary to true"};
    }
  }
}

// A link could lead to a hidden test.
void list_public_files(Problem& problem, ProblemNotes& notes) {
  namespace fs = std::filesystem;
  if (!fs::exists(fs::symlink_status(problem.public_folder))) return;
  if (fs::is_symlink(problem.public_folder))
    throw BadValue{problem.public_folder.string() + " is a link; put a copy in its place"};
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator{problem.public_folder}) {
    const fs::path name = entry.path().lexically_relative(problem.public_folder);
    if (fs::is_directory(entry.symlink_status())) continue;
    if (!fs::is_regular_file(entry.symlink_status()) ||
        (!is_one_of(name.begin()->native(), "figures attachments") && name != "statement.pdf")) {
      notes.warnings.push_back(
          entry.path().string() +
          " is left out; only statement.pdf and regular files in figures/ and attachments/ are public");
      continue;
    }
    problem.public_files.push_back(name);
    if (problem.public_files.size() > protocol::max_public_files ||
        (bytes += entry.file_size()) > protocol::max_public_bytes)
      throw BadValue{problem.public_folder.string() + " has more than 1,000 files or 64 MiB; keep less"};
  }
  std::ranges::sort(problem.public_files);
}

}  // namespace

Problem load_problem(const std::string& id, Fields fields, const std::filesystem::path& data_dir,
                     const Languages& languages, ProblemNotes& notes) {
  if (!is_file_name(id)) throw BadValue{"its id must be usable as a file name, of at most 200 bytes"};
  Problem problem{.id = id,
                  .name = std::string{head(fields.text("name").value_or(id), max_name_bytes)},
                  .file_prefix = fields.text("file_prefix").value_or(id),
                  .compiler_options = fields.words("compiler_options"),
                  .binary = fields.flag("binary").value_or(false),
                  .harness = fields.text("harness").value_or(""),
                  .stop_at_first_failure = fields.flag("stop_at_first_failure").value_or(false),
                  .data_dir = data_dir};
  if (!problem.file_prefix.empty() && !is_file_name(problem.file_prefix))
    fields.reject("file_prefix", "part of a file name");
  if (fields.has("evaluator")) problem.harness = "solution_script";  // for run_test
  read_languages(fields, languages, problem, notes);
  read_referees(fields, languages, problem);
  read_io_mode(fields, problem);
  problem.rules.limits = read_limits(fields, default_limits);
  if (!problem.checker) problem.rules.comparison = read_comparison(fields);
  note_defaults(fields, problem.rules.limits, notes);

  if (fields.has("evaluator")) {
    read_evaluator(fields, languages, problem);
  } else {
    const auto count = fields.integer("test_point_count", 1, 1'000'000);
    problem.tests = find_tests(data_dir, problem.file_prefix, count, !problem.interactor, notes.warnings);
    read_groups(fields, problem);
  }
  problem.definition =
      fields.as_json({"io_mode", "input_file", "output_file", "harness", "checker", "interactor", "evaluator",
                      "groups", "overrides", "stop_at_first_failure", "graders", "scorer"});
  for (const auto& [key, meant] : fields.unknown()) {
    if (!meant.empty())
      notes.warnings.push_back(fmt::format("{} is kept as a note; did you mean {}?", key, meant));
  }
  return problem;
}

Problem load_problem(const std::string& id, Fields fields, const BankPaths& paths, const Languages& languages,
                     ProblemNotes& notes) {
  Problem problem = load_problem(id, std::move(fields), paths.data_dir / id, languages, notes);
  if (!problem.binary && !problem.evaluator) refuse_unreadable_tests(problem);
  problem.statement_file = paths.statement_dir / (id + ".md");
  problem.sample_zip = paths.statement_dir / (id + ".zip");
  if (!exists(problem.statement_file))
    notes.warnings.push_back(problem.statement_file.string() + " is missing");
  problem.public_folder = paths.statement_dir / (id + ".files");
  list_public_files(problem, notes);
  if (exists(problem.sample_zip)) problem.sample_count = count_samples(problem);
  if (problem.sample_count == 0 && !problem.evaluator)
    notes.warnings.push_back("it has no samples in " + problem.sample_zip.string());
  return problem;
}

Problem problem_of(const GivenTests& given, const Language& language, const Languages& languages) {
  if (!given.harness.empty() && !language.hosts.contains(given.harness))
    throw BadValue{"judge.harness must be one of the hosts of " + language.id + ", not " +
                   in_quotes(given.harness)};
  Problem problem{.id = "job",
                  .rules = {given.limits, comparison_named(given.comparison)},
                  .harness = given.harness,
                  .stop_at_first_failure = given.stop_at_first_failure};
  if (given.checker)
    (given.checker->processes > 0 ? problem.interactor : problem.checker) =
        referee_of(*given.checker, languages);
  replace_tests(problem, given.tests.size(), 100.0 / static_cast<double>(given.tests.size()));
  problem.total_score = problem.groups[0].worth = 100;
  for (std::size_t index = 0; index < given.tests.size(); ++index) {
    if (const auto& limits = given.tests[index].limits)
      problem.tests[index].rules = std::make_shared<TestRules>(TestRules{*limits, problem.rules.comparison});
  }
  return problem;
}

}  // namespace judged
