#pragma once

#include "base/fd.hpp"
#include "judged/config/config.hpp"

namespace judged {

// As root: creates the folders that the daemon writes to, for its user alone, and locks the state against a
// second daemon for as long as the result lives.
Fd take_state_folder(const Config& config);

// After the privileges are gone.
void require_writable_state(const Config& config);

}  // namespace judged
