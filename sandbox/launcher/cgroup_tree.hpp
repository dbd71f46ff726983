#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/fd.hpp"

namespace judged::sandbox::launcher {

// The daemon's cgroups, all beneath the one that it was started in:
//
//   judged-N/daemon          v2: the daemon, the launcher and `judgectl serve`: only a leaf can hold
//   processes judged-N/slot-K          owned by the slot's keeper judged-N/slot-K/keeper   v2: the keeper and
//   init judged-N/slot-K/run      the program; made anew for each run
class CgroupTree {
 public:
  struct SlotDirectories {
    Fd memory, pids, cpu;
    Fd keeper;  // v2 only
  };

  // `named_base` is the --cgroup flag, or empty.
  CgroupTree(unsigned daemon_number, const std::string& named_base);
  CgroupTree(const CgroupTree&) = delete;
  CgroupTree& operator=(const CgroupTree&) = delete;
  ~CgroupTree();

  // Whether an ordinary user's daemon could have the cgroup that it is in, as systemd's Delegate=yes gives.
  static bool is_delegated();
  // Those of daemons that were killed. It needs root.
  void remove_stale() const;

  bool unified() const { return unified_; }
  SlotDirectories add_slot(unsigned slot, uid_t keeper) const;
  void remove_slot(unsigned slot) const;

 private:
  void set_up_unified(bool named);
  void tear_down() noexcept;

  bool unified_{};
  std::string name_;
  std::vector<std::filesystem::path> bases_;  // of memory, pids and CPU time
  bool moved_into_leaf_{};
  bool enabled_controllers_{};
};

}  // namespace judged::sandbox::launcher
