#pragma once

#include <optional>

#include "sandbox/keeper/confinement.hpp"
#include "sandbox/keeper/counter.hpp"
#include "sandbox/keeper/processes.hpp"

namespace judged::sandbox::keeper {

// Counts what a cgroup would, where there is none: the run's own pages, its page tables and its files.
class RunSampler final : public Counter {
 public:
  // `inherited` is the memory that the program shares with its waiting interpreter.
  RunSampler(const Slot& slot, Confinement& confinement, Bytes inherited)
      : slot_{slot}, daemon_{slot.daemon}, confinement_{confinement}, inherited_{inherited} {}

  pid_t fork_inside(Channel child_channel, int* thread_id) override;
  void prepare() override;
  void limit(const wire::Start& start) override;
  Micros sampling_interval() const override { return std::max(usual_sampling_interval, 2 * cost_of_sample_); }
  void sample() override;
  Micros cpu() override;
  void measure_memory(Usage& usage) override;
  void admit(const HeldCall& call, const AnsweredCall& shape) override;

 private:
  struct Process {
    pid_t id;
    clockid_t clock;
    std::int64_t cpu_nanoseconds;  // when it was last seen
  };

  std::span<Process> processes() { return std::span{processes_}.first(process_count_); }
  void add(pid_t id);
  Bytes resident_memory();
  Bytes peak_by_the_kernel() const;
  void note(Bytes resident);
  void end_for_memory();
  bool has_room_for_task();
  bool has_room_for_unseen();
  Bytes most_taken_by(const HeldCall& call, const AnsweredCall& shape);
  std::uint64_t host_oom_kills() const;

  const Slot& slot_;
  Channel daemon_;
  Confinement& confinement_;
  Bytes inherited_;
  OutputFile output_file_;
  Bytes ceiling_{};
  Bytes furnished_{};  // the files that it began with
  Micros cost_of_sample_{};
  std::optional<std::uint64_t> host_oom_kills_before_;

  std::size_t most_tasks_{1};  // that there can be now
  bool has_forked_{};
  pid_t last_lender_{};  // of its memory to a child, as vfork does
  Micros lent_at_{};
  bool has_copied_memory_{};  // as fork does
  bool has_populated_{};      // a mapping at once, during which the list of mappings is locked
  Bytes shared_anonymous_{};
  // The most that its calls can have taken out of a sample's sight.
  Bytes unseen_{};
  Bytes unseen_behind_descriptors_{};

  Bytes most_charged_{};
  Bytes most_own_{};     // less the output file
  Bytes most_mapped_{};  // of files, by one process
  Bytes most_of_the_kernels_{};
  bool out_of_memory_{};
  std::int64_t ended_cpu_nanoseconds_{};
  std::size_t process_count_{};
  std::array<Process, most_processes> processes_;
};

}  // namespace judged::sandbox::keeper
