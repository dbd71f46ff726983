#pragma once

#include "judged/config/config.hpp"

namespace judged {

// Starts the launcher, gives up root, and serves until SIGTERM. Returns the exit status; throws if it cannot
// start.
int run_daemon(const Config& config);

}  // namespace judged
