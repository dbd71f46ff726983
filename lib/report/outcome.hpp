#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace judged::report {

// A result as reports count it, with what its log line left out filled in.
struct Outcome {
  std::string final_status;      // "AC" exactly when it has the full score and no failing point
  std::string first_error_type;  // "" for AC
  double score{};
  double total_score{};

  bool accepted() const { return final_status == "AC"; }
};

// The full score of each problem in `runs`, for results that do not give their own.
std::map<std::string, double> full_scores(const std::vector<Run>& runs);

Outcome outcome_of(const LoggedResult& result, double full_score);

}  // namespace judged::report
