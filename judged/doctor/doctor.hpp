#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judged/doctor/finding.hpp"
#include "judged/engine/executor.hpp"

// Checks of the host, the runtimes, the bank and the permissions.
namespace judged {

Findings examine_running(const Config& config, const Languages& languages, const Executor& executor);

// With no daemon. As root it starts a sandbox of its own, and gives up root as the daemon would.
Findings examine_alone(const Flags& flags);

nlohmann::json describe(const Findings& findings);
// Prints them as JSON, and returns the exit status.
int print(const Findings& findings);

}  // namespace judged
