#pragma once

#include "base/units.hpp"

namespace judged::sandbox {

enum class Ending {
  by_itself,
  cpu_limit,
  wall_limit,
  forbidden_call,
  killed,  // on request

};

// What the kernel measured.
struct Usage {
  Ending ending{};
  int exit_code{};
  int signal{};
  int forbidden_call{-1};  // its number, where the host can tell
  Micros cpu{};
  Micros wall{};
  Micros waited{};  // for a core, or through a stall of the host; a few milliseconds may be missed
  Bytes peak_memory{};
  Bytes shared_memory{};      // what a fork began with and was not charged for
  bool out_of_memory{};       // the run's own limit caused an OOM kill
  bool host_out_of_memory{};  // something else did
};

// A run that has not ended. Its times count from the start, or from its latest pause.
struct Glance {
  Usage usage;
  bool busy{};  // some thread of it runs, or would if it had a core
};

}  // namespace judged::sandbox
