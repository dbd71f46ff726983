#include "gateway/api/dialect.hpp"

namespace judged::gateway {

// Each is defined in the file of its name.
Dialect botzone_neo_dialect();
Dialect judge0_dialect();
Dialect own_calls_dialect();
Dialect piston_dialect();
Dialect sandbox_fusion_dialect();

std::vector<Dialect> all_dialects() {
  return {botzone_neo_dialect(), judge0_dialect(), own_calls_dialect(), piston_dialect(),
          sandbox_fusion_dialect()};
}

}  // namespace judged::gateway
