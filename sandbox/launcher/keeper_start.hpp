#pragma once

#include <sys/resource.h>

#include <functional>

#include "sandbox/keeper/keeper.hpp"

// The steps from a fork of the launcher to a slot's keeper that every level takes.
namespace judged::sandbox::launcher {

// Without a cgroup it holds a descriptor for this process's keeper, so make it after the fork.
keeper::Slot slot_for(const wire::SlotRequest& request, int socket, const Means& means);

void limit_resources(Bytes stack, Isolation level);
// A user namespace takes the limit of its maker for the sum of all its siblings, so this comes after that.
void limit_pending_signals();

// Serves the daemon, or starts the interpreter that will. That starts in the present working directory.
[[noreturn]] void become_keeper(wire::SlotRequest& request, keeper::Slot& slot, const char* preload_library);

// Runs `life`, and tells the daemon if it fails.
[[noreturn]] void live_as_slot(const keeper::Slot& slot, const std::function<void()>& life);

}  // namespace judged::sandbox::launcher
