#include "judged/graders/scoring.hpp"

#include <algorithm>
#include <cmath>

namespace judged {
namespace {

double score_of_group(const Group& group, const Problem& problem, const std::vector<TestResult>& points) {
  double sum = 0;
  double least = group.worth;
  double most = 0;
  bool whole = true;
  for (const std::size_t test : group.tests) {
    const TestResult& point = points[test];
    sum += point.score;
    least = std::min(least, point.score);
    most = std::max(most, point.score);
    whole &= point.verdict == Verdict::AC && point.score == problem.tests[test].worth;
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
  if (verdict == Verdict::AC || verdict == Verdict::SKIPPED) return;
  const std::size_t group = problem_.tests[test].group;
  if (problem_.stop_at_first_failure) in_problem_ = std::min(in_problem_, test);
  if (problem_.groups[group].stop_at_first_failure) in_group_[group] = std::min(in_group_[group], test);
}

void score(Result& judgement, const Problem& problem, const std::vector<Verdict>& failure_priority,
           bool show_every_test) {
  std::vector<TestResult>& points = judgement.tests;
  Stops stops{problem};
  for (std::size_t test = 0; test < points.size(); ++test) {
    if (stops.skips(test) && !show_every_test) points[test] = {Verdict::SKIPPED};
    if (stops.skips(test)) points[test].score = 0;
    stops.note(test, points[test].verdict);
  }
  const auto failure = std::ranges::find_if(failure_priority, [&](Verdict verdict) {
    return std::ranges::find(points, verdict, &TestResult::verdict) != points.end();
  });
  judgement.verdict = failure == failure_priority.end() ? Verdict::AC : *failure;

  std::vector<bool> passed;
  judgement.score = 0;
  for (const Group& group : problem.groups) {
    const bool open =
        std::ranges::all_of(group.depends_on, [&](std::size_t other) -> bool { return passed[other]; });
    passed.push_back(open && std::ranges::all_of(group.tests, [&](std::size_t test) {
                       return points[test].verdict == Verdict::AC;
                     }));
    const double earned = open ? score_of_group(group, problem, points) : 0;
    judgement.score += earned;
    if (!group.name.empty()) judgement.groups.push_back({group.name, earned, group.worth});
  }
}

}  // namespace judged
