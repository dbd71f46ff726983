#include "sandbox/keeper/run_sampler.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <csignal>

#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

// What a cgroup charges the smallest run for the kernel's own records.
constexpr Bytes least_of_the_kernels = kibibytes(256);
constexpr std::uint64_t pages_of_a_pipe = 16;
constexpr Bytes socket_buffer = kibibytes(256);

Bytes in_bytes(std::uint64_t pages) { return {pages * static_cast<std::uint64_t>(::getpagesize())}; }

// A leader that has ended says nothing of the memory that its other threads still use.
pid_t live_thread_of(pid_t process) {
  pid_t last = process;
  for_each_thread_of(process, [&](pid_t thread) { last = thread; });
  return last;
}

// The child of a vfork uses its parent's memory until it executes a program, and may change it between our
// two reads.
bool looks_like_its_parent(const KernelText& status) {
  const KernelText parent = status_of(static_cast<pid_t>(status.number("PPid:").value_or(0)));
  const auto is_close = [&](const char* field) {
    const auto [low, high] =
        std::minmax({status.number(field).value_or(0), parent.number(field).value_or(0)});
    return high - low <= high / 16;
  };
  return is_close("VmSize:") && is_close("RssAnon:");
}

std::uint64_t flags_of_new_task(const HeldCall& call) {
#ifdef SYS_vfork
  if (call.number() == SYS_vfork) return CLONE_VM | CLONE_VFORK;
#endif
  return call.number() == SYS_clone ? call.argument(0) : 0;
}

}  // namespace

pid_t RunSampler::fork_inside(Channel, int* thread_id) {
  // Containers refuse clone3. Architectures differ in which of the last two arguments is the child's id.
  const long flags = SIGCHLD | (thread_id != nullptr ? CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID : 0);
  const auto id = static_cast<pid_t>(::syscall(SYS_clone, flags, nullptr, nullptr, thread_id, thread_id));
  daemon_.must(id >= 0, "start the program's process");
  if (id > 0) add(id);
  return id;
}

void RunSampler::prepare() {
  daemon_.must(static_cast<bool>(open_about(::getpid(), Path{"task/", ::getpid(), "/children"})),
               "list a process's children (CONFIG_PROC_CHILDREN)");
}

void RunSampler::limit(const wire::Start& start) {
  output_file_ = {start.output_file.bytes.data(), start.file_allowance};
  ceiling_ = {start.limits.memory.count + memory_margin.count};
  furnished_ = confinement_.file_bytes();
  // A fork of an interpreter has mapped its files already, and may end before the first sample.
  if (slot_.script[0] != '\0') note(resident_memory());
}

void RunSampler::add(pid_t id) {
  clockid_t clock{};
  if (process_count_ < processes_.size() && std::ranges::count(processes(), id, &Process::id) == 0 &&
      ::clock_getcpuclockid(id, &clock) == 0)
    processes_[process_count_++] = {id, clock, 0};
}

// The kernel's own sum lacks the live processes, and those whose parent ignored SIGCHLD.
Micros RunSampler::cpu() {
  std::int64_t live = 0;
  for (std::size_t i = process_count_; i-- > 0;) {
    Process& process = processes_[i];
    if (timespec time{}; ::clock_gettime(process.clock, &time) == 0) {
      live += process.cpu_nanoseconds = time.tv_sec * 1'000'000'000 + time.tv_nsec;
    } else {
      ended_cpu_nanoseconds_ += process.cpu_nanoseconds;
      process = processes_[--process_count_];
    }
  }
  const rusage used = reaped_usage();
  const Micros reaped = std::chrono::seconds{used.ru_utime.tv_sec + used.ru_stime.tv_sec} +
                        Micros{used.ru_utime.tv_usec + used.ru_stime.tv_usec};
  return std::max(Micros{(ended_cpu_nanoseconds_ + live) / 1000}, reaped);
}

Bytes RunSampler::resident_memory() {
  std::uint64_t own = 0;
  std::uint64_t shared = 0;
  std::uint64_t tables = 0;
  // A lender sleeps in that state until it has its memory back, but at first its child may have the core.
  bool may_pass_over_one = last_lender_ != 0 && (now() - lent_at_ < std::chrono::milliseconds{100} ||
                                                 status_of(last_lender_).after("State:\t").starts_with('D'));
  for (const Process& process : processes()) {
    pid_t id = process.id;
    KernelText status = status_of(id);
    if (!status.number("RssAnon:")) status = status_of(id = live_thread_of(id));
    if (!status.number("RssAnon:")) continue;  // It has ended, and must not pass for the vfork's child.
    if (may_pass_over_one && looks_like_its_parent(status)) {
      may_pass_over_one = false;
      continue;
    }
    // It may have given the memory back since we looked.
    if (may_pass_over_one) status = status_of(id);
    const Bytes in_memory_files = status.size_in_kibibytes("RssShmem:");
    most_mapped_ =
        std::max(most_mapped_, {in_memory_files.count + status.size_in_kibibytes("RssFile:").count});
    tables += status.size_in_kibibytes("VmPTE:").count;
    // Forks share pages. Each one's part of them is dear to find, so it is asked only of forks.
    const bool asks = process_count_ > 1 && has_copied_memory_ && !has_populated_;
    const KernelText parts{asks ? open_about(id, "smaps_rollup").get() : -1};
    const auto part = parts.number("Pss_Anon:");
    shared += (part ? parts.size_in_kibibytes("Pss_Shmem:") : in_memory_files).count;
    own += (part ? kibibytes(*part) : less(status.size_in_kibibytes("RssAnon:"), inherited_)).count;
  }
  most_of_the_kernels_ = std::max(most_of_the_kernels_, {least_of_the_kernels.count + tables});
  return {own + least_of_the_kernels.count + tables + std::min(shared, shared_anonymous_.count)};
}

void RunSampler::note(Bytes resident) {
  const Bytes output_before = output_file_.size();
  const Bytes charged{resident.count + less(confinement_.file_bytes(), furnished_).count};
  most_charged_ = std::max(most_charged_, charged);
  most_own_ = std::max(most_own_, less(charged, std::max(output_before, output_file_.size())));
  if (charged > ceiling_) end_for_memory();
}

void RunSampler::end_for_memory() {
  out_of_memory_ = true;
  signal_the_run(SIGKILL);
}

void RunSampler::sample() {
  const Micros started = now();
  if (!host_oom_kills_before_) host_oom_kills_before_ = host_oom_kills();
  if (has_forked_) {
    for (const pid_t id : ProcessList{}) add(id);
  }
  note(resident_memory());
  cost_of_sample_ = std::min<Micros>(now() - started, std::chrono::milliseconds{10});
}

std::uint64_t RunSampler::host_oom_kills() const {
  return KernelText{slot_.host_counters}.number("oom_kill ").value_or(0);
}

// The kernel's peak knows what happened between two samples, but includes the mapped files. Samples have seen
// most of those, and each page of a program's own has cost it a fault.
Bytes RunSampler::peak_by_the_kernel() const {
  const rusage used = reaped_usage();
  const Bytes resident = less(less(largest_resident_set(used), most_mapped_), inherited_);
  return {std::min(resident, in_bytes(static_cast<std::uint64_t>(used.ru_minflt))).count +
          most_of_the_kernels_.count};
}

void RunSampler::measure_memory(Usage& usage) {
  note(resident_memory());
  const Bytes kernels_peak = peak_by_the_kernel();
  // Only what is left of the file was output. Else a program could use it as memory, and then cut it.
  usage.peak_memory = std::max({most_own_, kernels_peak, less(most_charged_, output_file_.size())});
  usage.out_of_memory = out_of_memory_ || kernels_peak > ceiling_;
  if (usage.out_of_memory) usage.peak_memory = less(ceiling_, output_file_.size());
  // Nothing says who killed a process, so a failure beside any OOM kill is taken for the host's.
  const bool may_have_been_killed = usage.signal == SIGKILL || (has_forked_ && usage.exit_code != 0);
  usage.host_out_of_memory = !usage.out_of_memory && may_have_been_killed && host_oom_kills_before_ &&
                             *host_oom_kills_before_ != host_oom_kills();
}

bool RunSampler::has_room_for_task() {
  if (most_tasks_ >= slot_.counting.max_processes) most_tasks_ = count_threads();
  return most_tasks_++ < slot_.counting.max_processes;
}

bool RunSampler::has_room_for_unseen() {
  const Bytes room = less(std::max(mebibytes(1024), Bytes{4 * ceiling_.count}), unseen_);
  if (unseen_behind_descriptors_ < room) return true;
  unseen_behind_descriptors_ = {};
  const auto count = [&](pid_t) { unseen_behind_descriptors_.count += socket_buffer.count; };
  for (const pid_t id : ProcessList{}) for_each_numbered(Path{"/proc/", live_thread_of(id), "/fd"}, count);
  return unseen_behind_descriptors_ < room;
}

Bytes RunSampler::most_taken_by(const HeldCall& call, const AnsweredCall& shape) {
  using Kind = AnsweredCall::Kind;
  if (shape.kind == Kind::pipe) return in_bytes(pages_of_a_pipe);
  if (shape.kind == Kind::socket) return {socket_buffer.count * (call.number() == SYS_socketpair ? 2 : 1)};
  if (shape.kind != Kind::shared_mapping || (call.integer(3) & MAP_SHARED) == 0) return {};
  // Its pages stay when a process drops them, and no figure shows them then.
  const Bytes size = std::min(Bytes{call.argument(1)}, mebibytes(1 << 24));
  struct stat status {};
  if ((call.integer(3) & MAP_ANONYMOUS) != 0 ||
      ::stat(Path{"/proc/", call.thread(), "/fd/", call.integer(4)}.c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode))
    shared_anonymous_.count += size.count;
  return size;
}

void RunSampler::admit(const HeldCall& call, const AnsweredCall& shape) {
  if (shape.kind == AnsweredCall::Kind::socket_option && call.integer(2) == SO_SNDBUF) return call.answer(0);
  if (shape.kind == AnsweredCall::Kind::new_task) {
    if (!has_room_for_task()) return call.answer(-EAGAIN);
    const std::uint64_t flags = flags_of_new_task(call);
    has_forked_ |= (flags & CLONE_THREAD) == 0;
    if ((flags & CLONE_VFORK) != 0) {
      last_lender_ = call.thread();
      lent_at_ = now();
    }
    has_copied_memory_ |= (flags & CLONE_VM) == 0;
  }
  if (shape.kind == AnsweredCall::Kind::shared_mapping)
    has_populated_ |= (call.integer(3) & (MAP_POPULATE | MAP_LOCKED)) != 0;
  // A connection can wait in a listener's queue, with no descriptor.
  const bool needs_descriptor = shape.kind == AnsweredCall::Kind::pipe || call.number() == SYS_socketpair;
  (needs_descriptor ? unseen_behind_descriptors_ : unseen_).count += most_taken_by(call, shape).count;
  has_room_for_unseen() ? call.let_go_on() : end_for_memory();
}

}  // namespace judged::sandbox::keeper
