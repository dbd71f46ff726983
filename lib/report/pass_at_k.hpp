#pragma once

#include <cstddef>

namespace judged::report {

struct Tally {
  std::size_t samples{};
  std::size_t passed{};
};

// The chance that k of a task's samples, drawn without putting back, include one that passed. k <= samples.
inline double pass_at_k(Tally tally, std::size_t k) {
  const std::size_t failed = tally.samples - tally.passed;
  if (failed < k) return 1;
  double all_fail = 1;
  for (std::size_t drawn = 0; drawn < k; ++drawn)
    all_fail *= static_cast<double>(failed - drawn) / static_cast<double>(tally.samples - drawn);
  return 1 - all_fail;
}

}  // namespace judged::report
