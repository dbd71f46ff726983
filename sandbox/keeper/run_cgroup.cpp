#include "sandbox/keeper/run_cgroup.hpp"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>

#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

struct MemoryFiles {
  const char* limit;
  const char* current;
  const char* peak;
  const char* events;
  const char* cache_key;
};

constexpr MemoryFiles v1_files{"run/memory.limit_in_bytes", "run/memory.usage_in_bytes",
                               "run/memory.max_usage_in_bytes", "run/memory.oom_control", "cache "};
constexpr MemoryFiles v2_files{"run/memory.max", "run/memory.current", "run/memory.peak", "run/memory.events",
                               "file "};

const MemoryFiles& files_of(const SlotCgroups& slot) { return slot.unified ? v2_files : v1_files; }

// Controllers can share a hierarchy, so a step may find its work done.
template <class Step>
bool in_each_hierarchy(const SlotCgroups& slot, Step step) {
  return step(slot.memory) && (slot.unified || (step(slot.pids) && step(slot.cpu)));
}

}  // namespace

bool create_run_cgroup(const SlotCgroups& slot) {
  return in_each_hierarchy(slot,
                           [](int parent) { return ::mkdirat(parent, "run", 0755) == 0 || errno == EEXIST; });
}

// On v1 the cgroups for processes and CPU time stay, as the first is empty again and the second is reset.
bool remove_run_cgroup(const SlotCgroups& slot) {
  // A reaped process can hold its cgroup a moment longer.
  for (int tries = 0; ::unlinkat(slot.memory, "run", AT_REMOVEDIR) != 0; ++tries) {
    if (errno != EBUSY || tries == 20'000) return false;
    ::usleep(100);
  }
  return true;
}

pid_t RunCgroup::fork_inside(Channel child_channel, int* thread_id) {
  clone_args arguments{.exit_signal = SIGCHLD};
  if (thread_id != nullptr) {
    arguments.flags |= CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID;
    arguments.child_tid = reinterpret_cast<std::uintptr_t>(thread_id);
  }
  Fd directory;
  if (slot_.unified) {
    directory = open(slot_.memory, "run", O_DIRECTORY);
    arguments.flags |= CLONE_INTO_CGROUP;
    arguments.cgroup = static_cast<std::uint64_t>(directory.get());
  }
  const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
  daemon_.must(pid >= 0, "start a process in the run's cgroup");
  if (pid == 0 && !slot_.unified) {
    // A thread that moves itself through `tasks` spares the kernel a global lock.
    child_channel.must(
        in_each_hierarchy(slot_, [](int parent) { return write_text(parent, "run/tasks", "0"); }),
        "join the run's cgroup");
  }
  return pid;
}

void RunCgroup::prepare() {
  const MemoryFiles& files = files_of(slot_);
  cpu_ = open(slot_.cpu, slot_.unified ? "run/cpu.stat" : "run/cpuacct.usage", O_RDONLY);
  limit_ = open(slot_.memory, files.limit, O_WRONLY);
  events_ = open(slot_.memory, files.events, O_RDONLY);
  if (settings_.use_memory_peak) peak_.reset(::openat(slot_.memory, files.peak, O_RDONLY | O_CLOEXEC));
  daemon_.must(write_number(open(slot_.pids, "run/pids.max", O_WRONLY).get(), settings_.max_processes),
               "set the process limit");
  // The swap files are absent where the kernel does not account for swap.
  const char* const swapping = slot_.unified ? "run/memory.swap.max" : "run/memory.swappiness";
  daemon_.must(write_text(slot_.memory, swapping, "0") || errno == ENOENT, "forbid swap");
  if (slot_.unified) return;
  swap_limit_.reset(::openat(slot_.memory, "run/memory.memsw.limit_in_bytes", O_WRONLY | O_CLOEXEC));
  daemon_.must(swap_limit_ || errno == ENOENT, "forbid swap");
  daemon_.must(write_text(slot_.cpu, "run/cpuacct.usage", "0"), "reset the CPU time");
}

void RunCgroup::limit(const wire::Start& start) {
  excuses_page_cache_ = start.excuse_page_cache;
  output_file_ = {start.output_file.bytes.data(), start.file_allowance};
  // Samples can miss a peak, so then the kernel has to kill at the limit itself.
  ceiling_ = {start.limits.memory.count + (peak_ ? memory_margin.count : 0)};
  daemon_.must(write_number(limit_.get(), ceiling_.count), "set the memory limit");
  daemon_.must(!swap_limit_ || write_number(swap_limit_.get(), ceiling_.count), "forbid swap");
}

Fd RunCgroup::open(int directory, const char* name, int flags) const {
  Fd file{::openat(directory, name, flags | O_CLOEXEC)};
  daemon_.must(static_cast<bool>(file), name);
  return file;
}

std::uint64_t RunCgroup::number(const Fd& file, std::string_view key) const {
  const auto value = KernelText{file.get()}.number(key);
  daemon_.must(value.has_value(), "read a counter of the run's cgroup");
  return *value;
}

Micros RunCgroup::cpu() { return Micros{slot_.unified ? number(cpu_, "usage_usec ") : number(cpu_) / 1000}; }

Bytes RunCgroup::page_cache() const {
  if (!excuses_page_cache_) return {};
  const Fd statistics = open(slot_.memory, "run/memory.stat", O_RDONLY);
  const Bytes shared_memory{number(statistics, "shmem ")};
  return less({number(statistics, files_of(slot_).cache_key)}, shared_memory);
}

void RunCgroup::sample() {
  if (!needs_sampling()) return;
  // What is excused is read on both sides of the counters, as it may grow or shrink meanwhile.
  const Bytes cache_before = page_cache();
  const Bytes file_before = output_file_.size();
  const Bytes current{number(open(slot_.memory, files_of(slot_).current, O_RDONLY))};
  most_charged_ = std::max(most_charged_, peak_ ? Bytes{number(peak_)} : current);
  const Bytes cache = std::max(cache_before, page_cache());
  const Bytes excused{cache.count + std::max(file_before, output_file_.size()).count};
  most_cached_ = std::max(most_cached_, cache);
  most_excused_ = std::max(most_excused_, excused);
  most_own_ = std::max({most_own_, less(current, excused), less(most_charged_, most_excused_)});
}

Bytes RunCgroup::own_peak() {
  if (!needs_sampling()) return {number(peak_)};
  if (peak_) sample();
  // A run too short for any sample has only its resident set to go by.
  if (most_charged_ == Bytes{}) return std::min(largest_resident_set(reaped_usage()), ceiling_);
  // Only what is left of the file was output. Else a program could use it as memory, and then cut it.
  return std::max(most_own_, less(less(most_charged_, most_cached_), output_file_.size()));
}

void RunCgroup::measure_memory(Usage& usage) {
  usage.peak_memory = own_peak();
  if (number(events_, "oom_kill ") == 0) return;
  usage.out_of_memory =
      slot_.unified
          ? number(events_, "oom ") > 0
          : number(open(slot_.memory, v1_files.peak, O_RDONLY)) + memory_margin.count / 2 >= ceiling_.count;
  usage.host_out_of_memory = !usage.out_of_memory;
  if (usage.out_of_memory)
    usage.peak_memory = std::max(usage.peak_memory, less(ceiling_, output_file_.size()));
}

}  // namespace judged::sandbox::keeper
