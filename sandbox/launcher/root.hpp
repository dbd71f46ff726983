#pragma once

#include "sandbox/isolation.hpp"

namespace judged::sandbox::launcher {

// The life of a process that builds one read-only root with the daemon, as wire::RootRequest describes.
[[noreturn]] void build_root(int daemon, Isolation level);

// Enters a copy of such a root, and mounts there the /proc of the caller's pid namespace.
void enter_root(int mount_namespace);

}  // namespace judged::sandbox::launcher
