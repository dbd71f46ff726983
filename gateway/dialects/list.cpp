#include "gateway/api/dialect.hpp"

namespace judged::gateway {

// Each is defined in the file of its name.
Dialect botzone_neo_dialect();
Dialect judge0_dialect();

std::vector<Dialect> all_dialects() { return {botzone_neo_dialect(), judge0_dialect()}; }

}  // namespace judged::gateway
