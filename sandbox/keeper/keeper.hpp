#pragma once

#include <unistd.h>

#include <cerrno>

#include "sandbox/wire.hpp"

// A slot's own processes, which have no privilege on the host.
//
//   keeper     lives as long as the slot; makes an init for each run, and a memory cgroup if it can
//   init       the ancestor of the run; makes its scratch space, enforces its limits and reports
//   program    waits, already confined, until the daemon says what to run
//
// Init borrows the keeper's memory, so this code uses no heap, no exceptions and no globals: all that is
// known of a run lies on a stack that is unmapped when the run ends.
namespace judged::sandbox::keeper {

inline constexpr unsigned most_descriptors = 1024;  // of each of a run's processes

// The slot's cgroup in each hierarchy, as directory descriptors. On v2 they are one directory.
struct SlotCgroups {
  bool unified{};
  int memory{-1};
  int pids{-1};
  int cpu{-1};
};

// What stands in for namespaces at `landlock`.
struct SlotLandlock {
  int keeper_rules{-1};
  int program_rules{-1};
  std::array<char, 512> skeleton{};  // of the root
  std::array<char, 512> folder{};    // which holds the run's writable ones
};

struct Slot {
  Means means;
  int daemon{-1};
  SlotCgroups cgroups;
  int host_counters{-1};  // /proc/vmstat, where there are no cgroups
  SlotLandlock landlock;
  wire::CountingSettings counting;
  Bytes scratch{};
  wire::Filter filter;
  wire::Filter keeper_filter;
  std::array<char, 1024> script{};  // if the keeper is an interpreter, the path that it was about to open
};

// Where an interpreter finds its Slot.
inline constexpr int slot_descriptor = 3;

// Where a process reports the step that it could not take, before it gives up.
struct Channel {
  int socket{-1};

  void must(bool succeeded, const char* step) const {
    if (succeeded) return;
    wire::send_failure(socket, step, errno);
    ::_exit(1);
  }
};

bool drop_capabilities();
// When the host runs short, the kernel should kill a submission and not the judge.
bool offer_to_the_oom_killer();

// Prepares and runs one sandbox after another, until the daemon hangs up or a step fails. Returns only in
// the confined fork of an interpreter, once its run has started.
void serve(Slot& slot);

}  // namespace judged::sandbox::keeper
