#pragma once

#include "sandbox/launcher/cgroup_tree.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox::launcher {

// A slot has two host uids: the keeper's, and the next for its programs.
inline constexpr unsigned ids_per_slot = 2;

// Starts a slot's keeper, which serves the daemon on `slot_socket`, and returns its pid.
// `root` is the mount namespace of which it gets a copy.
pid_t start_slot(wire::SlotRequest& request, int slot_socket, int root, const CgroupTree& cgroups,
                 unsigned slot, uid_t keeper_uid);

}  // namespace judged::sandbox::launcher
