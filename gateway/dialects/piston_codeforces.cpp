// open-r1's grader for Codeforces problems. The answer never enters the program's sandbox.
#include <fmt/core.h>

#include "base/number.hpp"
#include "gateway/dialects/outcomes.hpp"
#include "gateway/dialects/piston.hpp"
#include "model/yes_no_tokens.hpp"
#include "protocol/job_check.hpp"

namespace judged::gateway::piston {
namespace {

struct CodeforcesTest {
  std::string language;
  Job solution;
  std::string input;
  bool uses_files{};  // input.txt and output.txt
  std::optional<std::string> answer;
  std::optional<Source> checker;
};

std::string with_line_feeds(const std::string& text) {
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    plain += line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
    if (!rest.empty() || text.ends_with('\n')) plain += '\n';
  }
  return plain;
}

std::string without_empty_lines(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    if (const std::string_view line = take_line(text); !line.empty()) kept.append(line) += '\n';
  }
  return kept;
}

void apply_config(std::string_view config, const Maxima& most, CodeforcesTest& test) {
  Limits& limits = std::get<PlainRun>(test.solution.work).limits;
  while (!config.empty()) {
    const Words setting = split(take_line(config), "= \t\r\"'");
    if (setting.size() != 2) continue;
    const auto positive = [&] {
      const auto number = parse_decimal(setting[1]);
      if (number > 0) return *number;
      throw BadValue{"grader_config's " + setting[0] + " must be a positive number, not " +
                     in_quotes(setting[1])};
    };
    if (setting[0] == "TIME_LIMIT") limits.cpu = limits.wall = time_within(positive(), most.run_time);
    if (setting[0] == "MEMORY_LIMIT") limits.memory = memory_within(positive() * (1U << 20U), most.memory);
    if (setting[0] == "INPUT_MODE") test.uses_files = setting[1] == "file";
  }
}

Ruling ask_checker(const CodeforcesTest& test, const std::string& output, const RunJob& run_job) {
  PlainRun run{.files = {{"input.txt", test.input},
                         {"correct_output.txt", without_empty_lines(test.answer.value())},
                         {"output.txt", without_empty_lines(output)}},
               .limits = {std::chrono::seconds{10}, std::chrono::seconds{10}, mebibytes(2048)}};
  for (const File& file : run.files) run.arguments.push_back(file.path);
  const TestResult checked = run_or_reject(run_job, {test.checker.value(), std::move(run)}).tests.at(0);
  if (checked.verdict == Verdict::OK) return ruling_on_output(is_one_of(trim(checked.output.head), "1 100"));
  // These checkers reject a malformed output by crashing.
  Ruling ruling = ruling_on_output(false);
  ruling.code = ruling_on_failure(checked).code;
  ruling.remark += fmt::format("The checker failed. {}\n{}", checked.message, tail(checked.error.head, 2000));
  return ruling;
}

Ruling rule(const CodeforcesTest& test, const Result& result, const RunJob& run_job) {
  const TestResult& ran = result.tests.at(0);
  if (ran.verdict != Verdict::OK) return ruling_on_failure(ran);
  const std::string none;
  const std::string& in_file = result.fetched.empty() ? none : result.fetched[0].bytes;
  const std::string& output = test.uses_files ? in_file : ran.output.head;
  if (!test.answer) return {0, output, ""};
  return test.checker ? ask_checker(test, output, run_job)
                      : ruling_on_output(same_yes_no_tokens(output, *test.answer));
}

std::string grade(const CodeforcesTest& test, const RunJob& run_job) {
  const Result result = run_or_reject(run_job, test.solution);
  return reply_of_grader(test.language, result, test.solution.source.compile_limits.value(),
                         [&] { return rule(test, result, run_job); });
}

LiveWork grade_for_codeforces(Job job, const GraderLanguage& language, const std::vector<Runtime>& runtimes,
                              const Maxima& maxima) {
  CodeforcesTest test{.language = language.name, .solution = std::move(job)};
  Source& source = test.solution.source;
  const Runtime& runtime = find_runtime(runtimes, "piston", language.runs_as).value().runtime;
  source.language = runtime.id;
  source.options = language.options;
  source.links_files = false;
  apply_config(take_file(source.files, "grader_config").value_or(""), maxima, test);
  test.input = with_line_feeds(take_file(source.files, "input.txt").value_or(""));
  if (const auto answer = take_file(source.files, "correct_output.txt"))
    test.answer = with_line_feeds(*answer);
  if (auto checker = take_file(source.files, "checker.py")) {
    const auto python = find_runtime(runtimes, "piston", "python");
    if (!python) throw http::Rejection{500, "checker.py cannot be run, as this judge has no Python."};
    test.checker = {.language = python->runtime.id, .code = std::move(*checker), .with_packages = true};
  }
  auto& run = std::get<PlainRun>(test.solution.work);
  run = {.limits = run.limits};
  if (test.uses_files) {
    run.files = {{"input.txt", test.input}};
    run.fetch = {"output.txt"};
  } else {
    run.input = test.input;
  }
  protocol::check_job(test.solution, runtime);
  return std::bind_front(grade, std::move(test));
}

}  // namespace

std::vector<GraderLanguage> codeforces_languages() {
  std::vector<GraderLanguage> all;
  const auto add = [&](const std::string& name, Words aliases, const char* runs_as,
                       std::optional<Words> options) {
    all.push_back(
        {"codeforces", grade_for_codeforces, name, std::move(aliases), runs_as, std::move(options)});
  };
  add("cf_python3", {}, "python", {});
  add("cf_c++", {}, "c++", split("-O2 -DONLINE_JUDGE -static"));
  for (const std::string name : {"c++11", "c++14", "c++17", "c++20"})
    add(name, {"cf_" + name}, "c++", Words{"-O2", "-DONLINE_JUDGE", "-std=" + name, "-static"});
  return all;
}

}  // namespace judged::gateway::piston
