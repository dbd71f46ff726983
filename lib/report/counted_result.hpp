#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace judged::report {

// A result as reports count it, with what its log line left out filled in.
struct CountedResult {
  std::optional<Verdict> verdict;  // nothing if it failed and the line does not say how
  bool partial{};                  // AC, but its checker withheld points
  std::string first_error_type;    // in the line's own words; "" if it is accepted
  double score{};
  double total_score{};

  bool accepted() const { return verdict == Verdict::AC && !partial; }
  // As reports show it.
  std::string status() const { return partial ? "partial" : verdict ? name_of(*verdict) : unknown; }
};

// The full score of each problem in `runs`, for results that do not give their own.
std::map<std::string, double> full_scores(const std::vector<const Run*>& runs);

CountedResult count_result(const LoggedResult& result, double full_score);

}  // namespace judged::report
