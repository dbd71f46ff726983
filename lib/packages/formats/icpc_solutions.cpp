// The labelled submissions of an ICPC/Kattis package.
#include <fnmatch.h>

#include "base/text.hpp"
#include "packages/formats/icpc.hpp"
#include "packages/formats/languages.hpp"
#include "packages/formats/programs.hpp"
#include "packages/labels.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;
using Verdicts = Expectation::Verdicts;

std::optional<Expectation> icpc_label(const std::string& folder, bool legacy) {
  using enum Verdict;
  const std::string label = replace_all(replace_all(lower_case(folder), "-", ""), "_", "");
  const Verdicts failures{WA, TLE, RE};
  if (label == "accepted") return expecting({});
  if (label == "wronganswer") return expecting({WA});
  if (label == "timelimitexceeded" || label == "timelimit")
    return expecting({TLE}, legacy ? Verdicts{WA} : Verdicts{});
  if (label == "runtimeerror") return expecting({RE}, legacy ? failures : Verdicts{});
  if (label == "memorylimitexceeded") return expecting({MLE}, failures);
  if (label == "rejected") return expecting(failures);
  if (label == "bruteforce") return expecting({TLE, RE});
  if (label == "partiallyaccepted") return Expectation{.required = {AC}, .below_best_score = true};
  return std::nullopt;
}

// Whether a glob in submissions.yaml names this path, or a folder above it.
bool glob_covers(std::string glob, const std::string& path) {
  if (glob.find('{') != std::string::npos)
    glob = replace_all(replace_all(replace_all(glob, "{", "@("), "}", ")"), ",", "|");
  return ::fnmatch(glob.c_str(), path.c_str(), FNM_PATHNAME | FNM_LEADING_DIR | FNM_EXTMATCH) == 0;
}

Verdicts icpc_verdicts(const Words& names, ExampleSolution& solution) {
  Verdicts verdicts;
  for (const std::string& name : names) {
    if (const auto verdict = name == "RTE" ? Verdict::RE : parse_verdict(name)) {
      verdicts.insert(*verdict);
    } else {
      solution.skip_reason = "submissions.yaml gives it the unknown verdict " + in_quotes(name);
    }
  }
  return widened(std::move(verdicts));
}

void read_expectation(const Fields& rule, ExampleSolution& solution, Expectation& expected) {
  if (const auto names = rule.words("permitted")) expected.permitted = icpc_verdicts(*names, solution);
  if (const auto names = rule.words("required")) expected.required = icpc_verdicts(*names, solution);
  if (const auto range = rule.words("score")) {
    if (range->empty() || !parse_decimal(range->front()) || !parse_decimal(range->back()))
      rule.reject("score", "a number, or a list of two");
    expected.min_score = parse_decimal(range->front());
    expected.max_score = parse_decimal(range->back());
  }
}

void apply_submission_rule(const std::string& glob, const Fields& rule, const IcpcNode& data,
                           ExampleSolution& solution) {
  rule.ignore("authors model_solution");
  const bool expects = rule.has("permitted") || rule.has("required") || rule.has("score");
  // A rule that has a label's very name replaces what the label means; others add to it.
  if (glob == solution.label && !solution.expectations.empty()) {
    read_expectation(rule, solution, solution.expectations.front());
  } else if (expects) {
    read_expectation(rule, solution, solution.expectations.emplace_back());
  }
  if (const auto use = rule.text("use_for_time_limit"))
    solution.sets_time_limit =
        lower_case(*use) != "false" && *use != "upper" && (solution.sets_time_limit || *use == "lower");
  if (rule.text("language") == "python2") solution.skip_reason = "Python 2";
  for (const std::string& key : rule.all_keys()) {
    if (!rule.has_section(key) || key == "authors") continue;
    Expectation expected{.scored_group = key};
    for (const IcpcNode* test : data.tests()) {
      if (glob_covers(key, test->name)) expected.tests.insert(test->number);
    }
    if (expected.tests.empty()) continue;
    read_expectation(rule.section(key), solution, expected);
    solution.expectations.push_back(std::move(expected));
  }
}

}  // namespace

void add_icpc_solutions(Draft& draft, const Package& package, const Fields& rules, const IcpcNode& data,
                        bool legacy) {
  for (const fs::path& folder : package.list("submissions")) {
    // Its label, if any, is in its source.
    if (!fs::is_directory(folder) && !language_of_source(folder).empty())
      draft.solutions.push_back(example_solution(package, folder, ""));
    if (!fs::is_directory(folder)) continue;
    const std::string label = folder.filename();
    for (const fs::path& path : package.list(folder)) {
      ExampleSolution solution = example_solution(package, path, label);
      if (const auto expected = icpc_label(label, legacy)) solution.expectations.push_back(*expected);
      solution.sets_time_limit = label == "accepted";
      // As both Kattis and DOMjudge run Python.
      if (language_of_source(solution.path) == "python3") solution.language = "pypy3";
      for (const std::string& glob : rules.all_keys()) {
        if (glob_covers(glob, label + "/" + path.filename().string()))
          apply_submission_rule(glob, rules.section(glob), data, solution);
      }
      draft.solutions.push_back(std::move(solution));
    }
  }
}

}  // namespace judged::packages
