#include "packages/labels.hpp"

#include <fmt/core.h>

#include "base/file.hpp"

namespace judged::packages {
namespace {

std::string unmet_by_tests(const Expectation& expected, const std::vector<TestResult>& tests) {
  bool found = expected.required.empty();
  for (std::size_t number = 1; number <= tests.size(); ++number) {
    const TestResult& test = tests[number - 1];
    if (test.verdict == Verdict::SKIPPED || (!expected.tests.empty() && !expected.tests.contains(number)))
      continue;
    if (test.verdict == Verdict::IE ||
        (!expected.permitted.empty() && !expected.permitted.contains(test.verdict))) {
      return fmt::format("test {} is {}{}{}", number, name_of(test.verdict), test.message.empty() ? "" : ": ",
                         head(trim(test.message), 200));
    }
    found |= expected.required.contains(test.verdict);
  }
  Words names;
  for (const Verdict verdict : expected.required) names.push_back(name_of(verdict));
  std::ranges::sort(names);
  return found ? "" : "no test is " + join(names, " or ");
}

std::string unmet_by_score(const Expectation& expected, const Result& result) {
  constexpr double slack = 1e-6;
  const auto group = std::ranges::find(result.groups, expected.scored_group, &GroupScore::name);
  const double score =
      expected.scored_group.empty() || group == result.groups.end() ? result.score : group->score;
  if (score < expected.min_score.value_or(score) - slack ||
      score > expected.max_score.value_or(score) + slack ||
      (expected.below_best_score && score > result.total_score - slack))
    return fmt::format("it scores {:g}", score);
  return "";
}

}  // namespace

Expectation::Verdicts widened(Expectation::Verdicts verdicts) {
  // Judges differ over which of the two an output limit is.
  if (verdicts.contains(Verdict::RE)) verdicts.insert({Verdict::MLE, Verdict::OLE});
  if (verdicts.contains(Verdict::WA)) verdicts.insert({Verdict::PE, Verdict::OLE});
  return verdicts;
}

Expectation expecting(const Expectation::Verdicts& required, Expectation::Verdicts also_permitted) {
  also_permitted.insert(required.begin(), required.end());
  also_permitted.insert(Verdict::AC);
  return {.permitted = widened(std::move(also_permitted)), .required = widened(required)};
}

void read_expected_results(ExampleSolution& solution) {
  using enum Verdict;
  static const std::map<std::string, Verdict> verdicts{
      {"correct", AC},           {"accepted", AC},     {"wronganswer", WA},        {"nooutput", WA},
      {"presentationerror", WA}, {"timelimit", TLE},   {"timelimitexceeded", TLE}, {"runerror", RE},
      {"runtimeerror", RE},      {"memorylimit", MLE}, {"outputlimit", OLE},       {"compilererror", CE}};
  constexpr std::string_view tag = "@expected_results@:";
  if (!solution.skip_reason.empty()) return;
  const std::string source = lower_case(read_file(solution.path));
  const std::size_t start = source.find(tag);
  if (start == std::string::npos) return;
  std::string_view rest = std::string_view{source}.substr(start + tag.size());
  rest = rest.substr(0, rest.find("*/"));
  Expectation::Verdicts named;
  Words labels;
  for (const std::string& part : split(take_line(rest), ",\"'")) {
    const std::string word{trim(part)};
    if (word.empty()) continue;
    const auto found = verdicts.find(join(split(word, "-_ "), ""));
    if (found == verdicts.end()) {
      solution.skip_reason = "@EXPECTED_RESULTS@ has the unknown verdict " + in_quotes(word);
      return;
    }
    named.insert(found->second);
    labels.push_back(word);
  }
  if (named.empty()) return;
  // DOMjudge's verdict is that of the first failing test, so later ones may fail in any way.
  solution.expectations = {named.contains(AC) ? Expectation{.permitted = widened(named)}
                                              : Expectation{.required = widened(named)}};
  solution.label = join(labels, ",");
  solution.sets_time_limit = named == Expectation::Verdicts{AC};
}

std::string first_error_in(const std::string& compile_output) {
  const Words lines = split(compile_output, "\n");
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("rror") != std::string::npos; });
  return error == lines.end() ? "" : ": " + std::string{head(*error, 200)};
}

std::string unmet_expectation(const std::vector<Expectation>& expectations, const Result& result) {
  if (result.failure) {
    const std::string& message = result.failure->message;
    return "the judge failed: " + (message.empty() ? "see judged's log" : message);
  }
  if (result.verdict == Verdict::CE) {
    const bool is_expected = !expectations.empty() && (expectations[0].required.contains(Verdict::CE) ||
                                                       expectations[0].permitted.contains(Verdict::CE));
    return is_expected ? "" : "it does not compile" + first_error_in(result.compile_output);
  }
  for (const Expectation& expected : expectations) {
    for (const std::string& fault :
         {unmet_by_tests(expected, result.tests), unmet_by_score(expected, result)}) {
      if (!fault.empty()) return fault;
    }
  }
  return "";
}

}  // namespace judged::packages
