#pragma once

#include "base/fd.hpp"
#include "sandbox/keeper/keeper.hpp"

namespace judged::sandbox::keeper {

bool create_run_cgroup(const SlotCgroups& slot);
bool remove_run_cgroup(const SlotCgroups& slot);

// The limits and counters of one run, on either cgroup version.
class RunCgroup {
 public:
  RunCgroup(const SlotCgroups& slot, Channel daemon);

  // Like fork, with the child inside the cgroup. The child reports a failure on `child_channel`. Its id
  // is stored at `thread_id`, unless that is null.
  pid_t fork_inside(Channel child_channel, int* thread_id) const;

  // Does all that need not wait for the run, such as opening the files.
  void prepare(const wire::CgroupSettings& settings);
  // `start` must outlive this.
  void limit(const wire::Start& start);
  Micros cpu() const;

  // Memory has to be sampled while the program runs if the kernel keeps no record of the peak, or if that
  // includes what is not the program's own: its output file, or the host's files that it has read.
  bool needs_sampling() const { return !peak_ || excuses_page_cache_ || file_allowance_ > Bytes{}; }
  void sample();

  void measure_memory(Usage& usage);

 private:
  std::uint64_t number(const Fd& file, std::string_view key = {}) const;
  Fd open(int directory, const char* name, int flags) const;
  Bytes page_cache() const;
  Bytes output_file() const;
  Bytes own_peak();

  SlotCgroups slot_;
  Channel daemon_;
  Fd cpu_;
  Fd limit_;
  Fd swap_limit_;  // only on v1, where the kernel accounts for swap
  Fd peak_;        // only where the kernel keeps one, and it is to be used
  Fd events_;
  bool excuses_page_cache_{};
  const char* output_file_{};
  Bytes file_allowance_{};
  Bytes ceiling_{};
  // The highest that any sample has found.
  Bytes most_charged_{};
  Bytes most_cached_{};
  Bytes most_excused_{};
  Bytes most_own_{};
};

}  // namespace judged::sandbox::keeper
