#include "judged/graders/scoring.hpp"

#include <algorithm>
#include <cmath>

namespace judged {
namespace {

// A scorer, or a group of groups, is not told of those after a stop. Elsewhere a skipped test earns 0.
std::vector<Standing> parts_of(const Group& group, const Problem& problem,
                               const std::vector<TestResult>& results, const std::vector<Standing>& earlier) {
  std::vector<Standing> parts;
  const bool stops =
      group.stop_at_first_failure && (group.scoring == Group::Scoring::custom || group.tests.empty());
  const auto add = [&](Standing part) {
    if (!stops || parts.empty() || parts.back().verdict == Verdict::AC) parts.push_back(part);
  };
  for (const std::size_t member : group.members) add(earlier[member]);
  for (const std::size_t test : group.tests) {
    // A test that several groups share has the worth of the greatest.
    const double worth = problem.tests[test].worth;
    const bool is_scaled = group.scoring == Group::Scoring::min && worth > group.worth;
    add({results[test].verdict, is_scaled ? results[test].score / worth * group.worth : results[test].score});
  }
  return parts;
}

Standing combined(const Group& group, const std::vector<Standing>& parts) {
  Standing whole{Verdict::AC};
  double sum = 0;
  double least = group.worth;
  double most = 0;
  for (const auto& [verdict, score] : parts) {
    sum += score;
    least = std::min(least, score);
    most = std::max(most, score);
    if (whole.verdict == Verdict::AC) whole.verdict = verdict;
  }
  const bool has_passed_one = std::ranges::count(parts, Verdict::AC, &Standing::verdict) > 0;
  if (group.passing == Group::Passing::always || (group.passing == Group::Passing::any && has_passed_one))
    whole.verdict = Verdict::AC;
  using Scoring = Group::Scoring;
  whole.score = group.scoring == Scoring::sum   ? sum
                : group.scoring == Scoring::min ? least
                : group.scoring == Scoring::max ? most
                                                : 0;
  return whole;
}

bool has_full_marks(const Group& group, const Problem& problem, const std::vector<TestResult>& results) {
  return !group.tests.empty() && std::ranges::all_of(group.tests, [&](std::size_t test) {
    return results[test].verdict == Verdict::AC && results[test].score == problem.tests[test].worth;
  });
}

}  // namespace

void Stops::note(std::size_t test, Verdict verdict) {
  if (verdict == Verdict::AC || verdict == Verdict::OK || verdict == Verdict::SKIPPED) return;
  const std::size_t group = problem_.tests[test].group;
  if (problem_.stop_at_first_failure) in_problem_ = std::min(in_problem_, test);
  if (problem_.groups[group].stop_at_first_failure) in_group_[group] = std::min(in_group_[group], test);
}

void score(Result& result, const Problem& problem, const std::vector<Verdict>& failure_priority,
           bool show_every_test, const Scorer& scorer) {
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

  std::vector<Standing> standings;
  result.score = 0;
  for (const Group& group : problem.groups) {
    const bool open = std::ranges::all_of(
        group.depends_on, [&](std::size_t other) { return standings[other].verdict == Verdict::AC; });
    Standing standing{Verdict::WA};
    if (open && group.scoring == Group::Scoring::custom) {
      standing = scorer(group, parts_of(group, problem, results, standings));
    } else if (open) {
      standing = combined(group, parts_of(group, problem, results, standings));
      if (has_full_marks(group, problem, results))
        standing.score = group.worth;  // exactly, whatever the shares add up to
    }
    standings.push_back(standing);
    if (!group.is_member) result.score += standing.score;
    if (!group.name.empty()) result.groups.push_back({group.name, standing.score, group.worth});
  }
}

}  // namespace judged
