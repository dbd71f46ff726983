#include "judged/graders/scoring.hpp"

#include <algorithm>
#include <cmath>

namespace judged {
namespace {

double score_of_group(const Group& group, const Problem& problem, const std::vector<TestResult>& results) {
  double sum = 0;
  double least = group.worth;
  double most = 0;
  bool whole = true;
  for (const std::size_t test : group.tests) {
    const TestResult& each = results[test];
    sum += each.score;
    least = std::min(least, each.score);
    most = std::max(most, each.score);
    whole &= each.verdict == Verdict::AC && each.score == problem.tests[test].worth;
  }
  if (whole) return group.worth;  // exactly, whatever the shares add up to
  using Scoring = Group::Scoring;
  return group.scoring == Scoring::sum   ? sum
         : group.scoring == Scoring::min ? least
         : group.scoring == Scoring::max ? most
                                         : 0;
}

}  // namespace

void Stops::note(std::size_t test, Verdict verdict) {
  if (verdict == Verdict::AC || verdict == Verdict::OK || verdict == Verdict::SKIPPED) return;
  const std::size_t group = problem_.tests[test].group;
  if (problem_.stop_at_first_failure) in_problem_ = std::min(in_problem_, test);
  if (problem_.groups[group].stop_at_first_failure) in_group_[group] = std::min(in_group_[group], test);
}

void score(Result& result, const Problem& problem, const std::vector<Verdict>& failure_priority,
           bool show_every_test) {
  std::vector<TestResult>& results = result.tests;
  Stops stops{problem};
  for (std::size_t test = 0; test < results.size(); ++test) {
    if (stops.skips(test) && !show_every_test) results[test] = {Verdict::SKIPPED};
    if (stops.skips(test)) results[test].score = 0;
    stops.note(test, results[test].verdict);
  }
  const auto failure = std::ranges::find_if(failure_priority, [&](Verdict verdict) {
    return std::ranges::find(results, verdict, &TestResult::verdict) != results.end();
  });
  result.verdict = failure == failure_priority.end() ? Verdict::AC : *failure;

  std::vector<bool> passed;
  result.score = 0;
  for (const Group& group : problem.groups) {
    const bool open =
        std::ranges::all_of(group.depends_on, [&](std::size_t other) -> bool { return passed[other]; });
    passed.push_back(open && std::ranges::all_of(group.tests, [&](std::size_t test) {
                       return results[test].verdict == Verdict::AC;
                     }));
    const double earned = open ? score_of_group(group, problem, results) : 0;
    result.score += earned;
    if (!group.name.empty()) result.groups.push_back({group.name, earned, group.worth});
  }
}

}  // namespace judged
