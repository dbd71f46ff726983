#pragma once

#include <vector>

namespace judged {

struct Cores {
  std::vector<int> cpus;  // all that the daemon may use, one from each physical core before any sibling
  int physical{};         // as many as it can keep busy, which under a CPU quota may be fewer than it sees
};

Cores usable_cores();

}  // namespace judged
