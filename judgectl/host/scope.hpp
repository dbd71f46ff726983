#pragma once

#include <filesystem>
#include <optional>

#include "base/text.hpp"

// On cgroup v2 the daemon needs a cgroup of its own, and systemd hands those out.
namespace judged::ctl {

// What to put before a command to run it in a delegated scope. Empty without cgroup v2 or systemd.
Words in_delegated_scope();

// Starts this program again in such a scope, but only from a login session. Any other cgroup is a job's, a
// service's or a container's, whose limits and accounts must go on to hold. Otherwise it returns, with advice
// if the daemon may miss the scope.
std::optional<std::string> leave_login_session();

}  // namespace judged::ctl
