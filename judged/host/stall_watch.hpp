#pragma once

#include "base/units.hpp"

namespace judged {

// Measures for how long the whole daemon stands still, stopped by a signal or starved of memory, while a
// program may be waiting for it. A thread keeps a heartbeat for as long as any of these exists.
class StallWatch {
 public:
  StallWatch();
  StallWatch(const StallWatch&);
  StallWatch& operator=(const StallWatch&) = default;
  ~StallWatch();

  // Since this was made. Gaps of less than a quarter of a second do not count.
  Micros stalled() const;

 private:
  Micros before_;
};

}  // namespace judged
