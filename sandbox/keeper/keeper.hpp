#pragma once

#include <unistd.h>

#include <cerrno>

#include "sandbox/wire.hpp"

// A slot's own processes. They are root in the slot's user namespace and have no privilege on the host.
//
//   keeper     lives as long as the slot; makes a memory cgroup and an init for each run
//   init       pid 1 of the run; mounts its scratch space, enforces its limits and reports
//   program    waits, already confined, until the daemon says what to run
//
// Init borrows the keeper's memory, so this code uses no heap, no exceptions and no globals: all that is
// known of a run lies on a stack that is unmapped when the run ends.
namespace judged::sandbox::keeper {

// The program's uid and gid inside the slot. The keeper's are 0.
inline constexpr unsigned program_id = 1000;

// The slot's cgroup in each hierarchy, as directory descriptors. On v2 they are one directory.
struct SlotCgroups {
  bool unified{};
  int memory{-1};
  int pids{-1};
  int cpu{-1};
};

struct Slot {
  int daemon{-1};
  SlotCgroups cgroups;
  wire::CgroupSettings cgroup_settings;
  Bytes scratch{};
  wire::Filter filter;
  wire::Filter keeper_filter;
  std::array<char, 256> script{};  // if the keeper is an interpreter, the path that it was about to open
};

// Where an interpreter finds its Slot.
inline constexpr int slot_descriptor = 7;

// Where a process reports the step that it could not take, before it gives up.
struct Channel {
  int socket{-1};

  void must(bool succeeded, const char* step) const {
    if (succeeded) return;
    wire::send_failure(socket, step, errno);
    ::_exit(1);
  }
};

// Prepares and runs one sandbox after another, until the daemon hangs up or a step fails. Returns only in
// the confined fork of an interpreter, once its run has started.
void serve(Slot& slot);

}  // namespace judged::sandbox::keeper
