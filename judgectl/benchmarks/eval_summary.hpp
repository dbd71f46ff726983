#pragma once

#include <set>

#include "judgectl/benchmarks/scoreboard.hpp"

namespace judged::ctl {

struct EvalSummary {
  const TaskSet& tasks;
  const Scoreboard& scores;
  std::set<std::size_t> ks;
  bool ks_were_given{};
  std::size_t resumed{};
  Words warnings;
};

Printout printout_of(EvalSummary summary);

}  // namespace judged::ctl
