#include "sandbox/keeper/init.hpp"

#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "sandbox/keeper/files.hpp"
#include "sandbox/keeper/procfs.hpp"
#include "sandbox/keeper/program.hpp"
#include "sandbox/keeper/run_cgroup.hpp"

namespace judged::sandbox::keeper {
namespace {

using namespace std::chrono_literals;

constexpr Micros sampling_interval = 2ms;
// Waking this much too late means that the whole host stood still, as a suspended virtual machine does.
constexpr Micros stall_threshold = 250ms;
constexpr Micros negligible_wait = 10ms;

Micros now() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds{time.tv_sec} + Micros{time.tv_nsec / 1000};
}

// A program sees how much memory the host has, by which glibc's qsort chooses its method, and nothing that
// another run could change.
void answer_sysinfo(int listener, const seccomp_notif& call) {
  struct sysinfo host {};
  ::sysinfo(&host);
  struct sysinfo shown {};
  shown.totalram = shown.freeram = host.totalram;
  shown.mem_unit = host.mem_unit;
  shown.procs = 1;
  const iovec from{&shown, sizeof shown};
  const iovec to{reinterpret_cast<void*>(call.data.args[0]), sizeof shown};
  const bool written = ::process_vm_writev(static_cast<pid_t>(call.pid), &from, 1, &to, 1, 0) == sizeof shown;
  seccomp_notif_resp answer{.id = call.id, .error = written ? 0 : -EFAULT};
  ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

class Init {
 public:
  explicit Init(const Keeper& keeper)
      : keeper_{keeper}, daemon_{keeper.slot.daemon}, cgroup_{keeper.slot.cgroups, daemon_} {}

  void prepare() {
    mount_private_folders(daemon_, keeper_.slot.scratch);
    sigset_t child_signal{};
    ::sigaddset(&child_signal, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &child_signal, nullptr);
    deaths_.reset(::signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK));
    std::array<int, 2> ends{};
    daemon_.must(deaths_ && ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0,
                 "open init's descriptors");
    program_ = cgroup_.fork_inside(Channel{ends[1]},
                                   keeper_.interpreter != nullptr ? keeper_.interpreter->thread_id : nullptr);
    if (program_ == 0) become_program(Channel{ends[1]}, keeper_);
    link_.reset(ends[0]);
    ::close(ends[1]);
    cgroup_.prepare(keeper_.slot.cgroup_settings);

    wire::Descriptors descriptors;
    daemon_.must(hear_from_program(descriptors, 0), "prepare the program's process");
    if (descriptors.count > 0) held_calls_.reset(descriptors.numbers[0]);
  }

  // Returns false if the daemon has hung up instead.
  bool start() {
    wire::Descriptors descriptors;
    // A Control can arrive after its run has ended.
    for (long size = 0; size != sizeof start_;) {
      size = wire::receive(daemon_.socket, start_, descriptors);
      if (size <= 0) return false;
    }
    furnish_workspace(daemon_, start_, descriptors);
    cgroup_.limit(start_);
    if (start_.core >= 0) {
      cpu_set_t cores{};
      CPU_SET(start_.core, &cores);
      daemon_.must(::sched_setaffinity(program_, sizeof cores, &cores) == 0, "pin the program to its core");
    }
    cpu_before_ = cgroup_.cpu();
    started_ = now();
    daemon_.must(wire::send(link_.get(), start_, descriptors), "start the program");
    descriptors.close_all();
    return true;
  }

  // Returns when the program has ended or has to be ended.
  Ending watch() {
    std::array<pollfd, 3> events{
        {{deaths_.get(), POLLIN}, {held_calls_.get(), POLLIN}, {daemon_.socket, POLLIN}}};
    for (Micros cpu{};;) {
      // On one core, CPU time cannot pass faster than wall time.
      Micros nap = std::min(start_.limits.cpu - cpu, start_.limits.wall + usage_.waited - wall());
      nap = std::max<Micros>(cgroup_.needs_sampling() ? std::min(nap, sampling_interval) : nap, 1ms);
      const timespec timeout{nap / 1s, nap % 1s / 1ns};
      const Micros due = now() + nap;
      daemon_.must(::ppoll(events.data(), events.size(), &timeout, nullptr) >= 0 || errno == EINTR,
                   "watch the run");
      if (const Micros late = now() - due; late > stall_threshold) stalled_ += late;

      if ((events[1].revents & POLLIN) != 0 && hear_call()) return Ending::forbidden_call;
      if ((events[1].revents & POLLHUP) != 0) events[1].fd = -1;
      if (events[0].revents != 0) measure_long_wait();  // a thread's figures go when it is reaped
      if (events[0].revents != 0 && reap()) return Ending::by_itself;
      if (events[2].revents != 0 && !obey()) return Ending::killed;
      if (cgroup_.needs_sampling()) cgroup_.sample();
      cpu = cgroup_.cpu() - cpu_before_;
      if (const Ending ending = limit_reached(cpu); ending != Ending::by_itself) return ending;
    }
  }

  void finish(Ending ending) {
    usage_.wall = wall();
    usage_.waited = std::max(usage_.waited, stalled_);
    // From pid 1 this reaches every other process of the namespace, and a fork cannot outrun it.
    ::kill(-1, SIGKILL);
    while (::waitpid(-1, nullptr, __WALL) > 0) continue;
    wire::Descriptors files;
    hear_from_program(files, MSG_DONTWAIT);
    usage_.ending = ending == Ending::by_itself && usage_.signal == SIGSYS ? Ending::forbidden_call : ending;
    usage_.cpu = cgroup_.cpu() - cpu_before_;
    cgroup_.measure_memory(usage_);
    if (keeper_.interpreter != nullptr) usage_.shared_memory = keeper_.interpreter->shared_memory;

    wire::Report report{.usage = usage_};
    const auto names = start_.collect.pointers();
    for (std::size_t i = 0; i < start_.collect.count; ++i) {
      Fd file = open_left_file(names[i]);
      report.collected[i] = static_cast<bool>(file);
      if (file) files.add(file.release());
    }
    if (Fd packed = start_.pack_all_but.count > 0 ? pack_workspace(start_) : Fd{})
      files.add(packed.release());
    wire::send(daemon_.socket, report, files);
  }

 private:
  // Passes a failure of the program's set-up on to the daemon. The link closes before untrusted code runs.
  bool hear_from_program(wire::Descriptors& descriptors, int flags) const {
    wire::Report report;
    if (wire::receive(link_.get(), report, descriptors, flags) <= 0) return false;
    errno = report.error_number;
    daemon_.must(report.failure[0] == '\0', report.failure.data());
    return true;
  }

  Micros wall() const { return paused_ ? Micros{} : now() - started_; }

  // Since the start, or the latest pause.
  void measure_wait() {
    usage_.waited =
        std::max({usage_.waited, stalled_, longest_wait_for_core(cgroup_.cpu()) - waited_before_});
  }

  // Most runs have had their core all along, and are spared the reading of /proc.
  void measure_long_wait() {
    if (wall() > negligible_wait && wall() - (cgroup_.cpu() - cpu_before_) > negligible_wait) measure_wait();
  }

  // Returns false if the run is to end.
  bool obey() {
    using Action = wire::Control::Action;
    wire::Control control;
    wire::Descriptors none;
    if (wire::receive(daemon_.socket, control, none) != sizeof control || control.action == Action::kill)
      return false;
    if (control.action == Action::resume) {
      start_.limits = control.limits;
      if (std::exchange(start_.core, control.core) != control.core) pin_every_thread(control.core);
      waited_before_ = longest_wait_for_core(cgroup_.cpu());
      usage_.waited = stalled_ = {};
      started_ = now();
      paused_ = false;
      ::kill(-1, SIGCONT);
      return true;
    }
    // A program can wake itself with a timer, but what it then uses counts against its next turn.
    if (control.action == Action::pause) ::kill(-1, SIGSTOP);
    Glance glance{{.cpu = cgroup_.cpu() - cpu_before_, .wall = wall()}};
    // A program that has just died is not at rest: its report is still to come.
    pollfd death{deaths_.get(), POLLIN};
    glance.busy = control.action == Action::glance && (any_thread_is_busy() || ::poll(&death, 1, 0) > 0);
    cgroup_.measure_memory(glance.usage);
    if (control.action == Action::pause) {
      measure_wait();
      glance.usage.waited = usage_.waited;
      cpu_before_ += glance.usage.cpu;
      paused_ = true;
    }
    return wire::send(daemon_.socket, glance);
  }

  // Returns whether the call ends the run.
  bool hear_call() {
    seccomp_notif call{};
    // With ENOENT a signal took the caller out of the call, which never ran.
    if (::ioctl(held_calls_.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return errno != ENOENT;
    if (call.data.nr == SYS_sysinfo) {
      answer_sysinfo(held_calls_.get(), call);
      return false;
    }
    usage_.forbidden_call = call.data.nr;
    return true;
  }

  // Returns whether the program itself was among the dead.
  bool reap() {
    signalfd_siginfo ignored{};
    while (::read(deaths_.get(), &ignored, sizeof ignored) < 0 && errno == EINTR) continue;
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      if (pid != program_) continue;
      usage_.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
      usage_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
      return true;
    }
    return false;
  }

  Ending limit_reached(Micros cpu) {
    const Limits& limits = start_.limits;
    if (cpu < limits.cpu && wall() - usage_.waited < limits.wall) return Ending::by_itself;
    measure_wait();
    if (cpu >= limits.cpu) return Ending::cpu_limit;
    // Never given up for waiting: a model with a shell could load the host to win its attempt back.
    return wall() - usage_.waited >= limits.wall ? Ending::wall_limit : Ending::by_itself;
  }

  const Keeper& keeper_;
  Channel daemon_;
  RunCgroup cgroup_;
  Fd deaths_;
  Fd link_;
  Fd held_calls_;
  pid_t program_{};
  wire::Start start_;
  Micros started_{};
  Micros cpu_before_{};
  Micros waited_before_{};
  Micros stalled_{};
  bool paused_{};
  Usage usage_;
};

}  // namespace

int run_init(const Keeper& keeper) {
  Init init{keeper};
  init.prepare();
  if (!init.start()) return 1;
  init.finish(init.watch());
  return 0;
}

}  // namespace judged::sandbox::keeper
