#pragma once

#include "base/fields.hpp"
#include "judged/service/core.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// Reads a `match` request, and answers it round by round.
void serve_match(Core& core, Fields& arguments, Exchange& exchange);

}  // namespace judged
