#include "report/counted_result.hpp"

#include <algorithm>
#include <cmath>

namespace judged::report {
namespace {

constexpr double default_full_score = 100;
constexpr double float_error = 1e-9;
// Points that were rounded one by one need not add up: three of 33.33 are full marks.
constexpr double rounding_error = 0.005;

class FullScoreEvidence {
 public:
  void add(const LoggedResult& result) {
    if (result.total_score && result.time >= stated_at_) {
      stated_ = result.total_score;
      stated_at_ = result.time;
    }
    if (!result.score || result.test_summary.has_failing_point()) return;
    proven_ |= result.test_summary.all_passed();
    if (result.test_summary.all_passed() || result.verdict == Verdict::AC)
      best_ = std::max(best_, *result.score);
  }

  double full_score() const {
    return stated_.value_or(proven_ ? best_ : std::max(best_, default_full_score));
  }

 private:
  std::optional<double> stated_;
  std::optional<Time> stated_at_;
  double best_{};
  bool proven_{};
};

bool is_accepted(const LoggedResult& result, double total_score) {
  const TestSummary& summary = result.test_summary;
  if (summary.has_failing_point()) return false;
  // Where the score cannot tell, the points must, and failing those the verdict.
  if (!result.score || total_score == 0) return summary.all_passed() || result.verdict == Verdict::AC;
  const double error = summary.all_passed() && !result.total_score ? rounding_error : float_error;
  return std::abs(*result.score - total_score) <= error * total_score;
}

std::string first_error_type(const LoggedResult& result) {
  if (!result.labels->first_error_type.empty()) return result.labels->first_error_type;
  const auto first = result.verdict == Verdict::CE ? result.verdict : result.test_summary.sole_failure();
  return first ? name_of(*first) : unknown;
}

}  // namespace

std::map<std::string, double> full_scores(const std::vector<const Run*>& runs) {
  std::map<std::string, FullScoreEvidence> evidence;
  for (const Run* run : runs) {
    for (const auto& [problem, work] : run->problems) {
      FullScoreEvidence& of_problem = evidence[problem];
      for (const Submission& submission : work.submissions) {
        if (submission.result) of_problem.add(*submission.result);
      }
    }
  }
  std::map<std::string, double> scores;
  for (const auto& [problem, of_problem] : evidence) scores.emplace(problem, of_problem.full_score());
  return scores;
}

CountedResult count_result(const LoggedResult& result, double full_score) {
  const double score = result.score.value_or(0);
  const double total_score = result.total_score.value_or(full_score);
  const bool says_accepted = result.verdict == Verdict::AC;
  if (result.by_evaluator && says_accepted) return {Verdict::AC, false, "", score, total_score};
  if (is_accepted(result, total_score)) return {Verdict::AC, false, "", total_score, total_score};
  // An ICPC validator may accept every test and still withhold points.
  if (says_accepted && !result.test_summary.has_failing_point() && result.score < result.total_score)
    return {Verdict::AC, true, "partial", score, total_score};
  const auto failure =
      result.verdict && !says_accepted ? result.verdict : result.test_summary.gravest_failure();
  return {failure, false, first_error_type(result), score, total_score};
}

}  // namespace judged::report
