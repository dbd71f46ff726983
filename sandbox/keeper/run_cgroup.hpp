#pragma once

#include "base/fd.hpp"
#include "sandbox/keeper/counter.hpp"

namespace judged::sandbox::keeper {

bool create_run_cgroup(const SlotCgroups& slot);
bool remove_run_cgroup(const SlotCgroups& slot);

// On either cgroup version.
class RunCgroup final : public Counter {
 public:
  explicit RunCgroup(const Slot& slot)
      : slot_{slot.cgroups}, settings_{slot.counting}, daemon_{slot.daemon} {}

  pid_t fork_inside(Channel child_channel, int* thread_id) override;
  void prepare() override;
  void limit(const wire::Start& start) override;
  Micros cpu() override;
  Micros sampling_interval() const override {
    return needs_sampling() ? usual_sampling_interval : Micros::max();
  }
  void sample() override;
  void measure_memory(Usage& usage) override;
  void admit(const HeldCall& call, const AnsweredCall&) override { call.let_go_on(); }

 private:
  // Memory has to be sampled while the program runs if the kernel keeps no record of the peak, or if that
  // includes what is not the program's own: its output file, or the host's files that it has read.
  bool needs_sampling() const { return !peak_ || excuses_page_cache_ || output_file_.allowance > Bytes{}; }
  std::uint64_t number(const Fd& file, std::string_view key = {}) const;
  Fd open(int directory, const char* name, int flags) const;
  Bytes page_cache() const;
  Bytes own_peak();

  SlotCgroups slot_;
  wire::CountingSettings settings_;
  Channel daemon_;
  Fd cpu_;
  Fd limit_;
  Fd swap_limit_;  // only on v1, where the kernel accounts for swap
  Fd peak_;        // only where the kernel keeps one, and it is to be used
  Fd events_;
  bool excuses_page_cache_{};
  OutputFile output_file_;
  Bytes ceiling_{};
  // The highest that any sample has found.
  Bytes most_charged_{};
  Bytes most_cached_{};
  Bytes most_excused_{};
  Bytes most_own_{};
};

}  // namespace judged::sandbox::keeper
