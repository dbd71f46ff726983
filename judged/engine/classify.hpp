#pragma once

#include "model/signal.hpp"
#include "model/verdict.hpp"
#include "sandbox/usage.hpp"

namespace judged {

struct Evidence {
  sandbox::Usage usage;
  bool too_much_output{};
  bool refused_allocation{};
};

// The verdict before any checker speaks: OK if the output decides.
Verdict classify(const Limits& limits, const Evidence& evidence);

// A program is stopped only at 110% of its CPU limit, which tells a near miss from a clear one.
Limits with_headroom(Limits limits);

// Whether a TLE may be the host's doing.
bool deserves_second_run(const Limits& limits, const sandbox::Usage& usage);

// Why the verdict is what it is, for whoever may see the run.
std::string explain(Verdict verdict, const Limits& limits, const Evidence& evidence);

}  // namespace judged
