#include "gateway/api/dialect.hpp"

namespace judged::gateway {

// Each is defined in the file of its name.
Dialect botzone_neo_dialect();

std::vector<Dialect> all_dialects() { return {botzone_neo_dialect()}; }

}  // namespace judged::gateway
