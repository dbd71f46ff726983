#include "sandbox/keeper/init.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "sandbox/keeper/answers.hpp"
#include "sandbox/keeper/files.hpp"
#include "sandbox/keeper/landlock/confinement.hpp"
#include "sandbox/keeper/namespaces.hpp"
#include "sandbox/keeper/processes.hpp"
#include "sandbox/keeper/program.hpp"
#include "sandbox/keeper/run_cgroup.hpp"
#include "sandbox/keeper/run_sampler.hpp"

namespace judged::sandbox::keeper {
namespace {

using namespace std::chrono_literals;

// Waking this much too late means that the whole host stood still, as a suspended virtual machine does.
constexpr Micros stall_threshold = 250ms;
constexpr Micros negligible_wait = 10ms;
constexpr int keeper_has_died = SIGHUP;

class Init {
 public:
  Init(const Keeper& keeper, Confinement& confinement, Counter& counter)
      : keeper_{keeper}, daemon_{keeper.slot.daemon}, confinement_{confinement}, counter_{counter} {}

  void prepare() {
    confinement_.prepare();
    sigset_t signals{};
    ::sigaddset(&signals, SIGCHLD);
    // Without a pid namespace, a run would outlive its keeper.
    if (keeper_.slot.means.isolation == Isolation::landlock) {
      ::sigaddset(&signals, keeper_has_died);
      ::prctl(PR_SET_PDEATHSIG, keeper_has_died);
    }
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    deaths_.reset(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    std::array<int, 2> ends{};
    daemon_.must(deaths_ && ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0,
                 "open init's descriptors");
    program_ = counter_.fork_inside(
        Channel{ends[1]}, keeper_.interpreter != nullptr ? keeper_.interpreter->thread_id : nullptr);
    if (program_ == 0) become_program(Channel{ends[1]}, keeper_, confinement_);
    link_.reset(ends[0]);
    ::close(ends[1]);
    counter_.prepare();

    wire::Descriptors descriptors;
    daemon_.must(hear_from_program(descriptors, 0), "prepare the program's process");
    if (descriptors.count > 0) held_calls_.reset(descriptors.numbers[0]);
    // Since Linux 6.6 a call and its answer can take turns on one core, which is several times quicker.
    ::ioctl(held_calls_.get(), SECCOMP_IOW(4, __u64), 1);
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
    counter_.limit(start_);
    if (start_.core >= 0) {
      cpu_set_t cores{};
      CPU_SET(start_.core, &cores);
      daemon_.must(::sched_setaffinity(program_, sizeof cores, &cores) == 0, "pin the program to its core");
    }
    cpu_before_ = counter_.cpu();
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
      nap = std::max<Micros>(std::min(nap, counter_.sampling_interval()), 1ms);
      if (!answer_calls_until(now() + nap, events)) return Ending::forbidden_call;
      if (events[0].revents != 0) measure_long_wait();  // a thread's figures go when it is reaped
      if (events[0].revents != 0 && reap()) return Ending::by_itself;
      if (events[2].revents != 0 && !obey()) return Ending::killed;
      counter_.sample();
      cpu = counter_.cpu() - cpu_before_;
      if (const Ending ending = limit_reached(cpu); ending != Ending::by_itself) return ending;
    }
  }

  void finish(Ending ending) {
    usage_.wall = wall();
    usage_.waited = std::max(usage_.waited, stalled_);
    end_the_run();
    wire::Descriptors files;
    hear_from_program(files, MSG_DONTWAIT);
    usage_.ending = ending == Ending::by_itself && usage_.signal == SIGSYS ? Ending::forbidden_call : ending;
    usage_.cpu = counter_.cpu() - cpu_before_;
    usage_.shared_memory = keeper_.shared_memory();
    counter_.measure_memory(usage_);

    wire::Report report{.usage = usage_};
    const auto names = start_.collect.pointers();
    for (std::size_t i = 0; i < start_.collect.count; ++i) {
      Fd file = open_left_file(names[i], confinement_.tmp());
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
        std::max({usage_.waited, stalled_, longest_wait_for_core(counter_.cpu()) - waited_before_});
  }

  // Most runs have had their core all along, and are spared the reading of /proc.
  void measure_long_wait() {
    if (wall() > negligible_wait && wall() - (counter_.cpu() - cpu_before_) > negligible_wait) measure_wait();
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
      waited_before_ = longest_wait_for_core(counter_.cpu());
      usage_.waited = stalled_ = {};
      started_ = now();
      paused_ = false;
      signal_the_run(SIGCONT);
      return true;
    }
    // A program can wake itself with a timer, but what it then uses counts against its next turn.
    if (control.action == Action::pause) signal_the_run(SIGSTOP);
    Glance glance{{.cpu = counter_.cpu() - cpu_before_, .wall = wall()}};
    // A program that has just died is not at rest: its report is still to come.
    pollfd death{deaths_.get(), POLLIN};
    glance.busy = control.action == Action::glance && (any_thread_is_busy() || ::poll(&death, 1, 0) > 0);
    counter_.measure_memory(glance.usage);
    if (control.action == Action::pause) {
      measure_wait();
      glance.usage.waited = usage_.waited;
      cpu_before_ += glance.usage.cpu;
      paused_ = true;
    }
    return wire::send(daemon_.socket, glance);
  }

  // Or until there is another event. Returns false if a call ends the run.
  bool answer_calls_until(Micros due, std::array<pollfd, 3>& events) {
    auto& [death, call, order] = events;
    for (Micros nap = std::max<Micros>(due - now(), 1us); nap > 0us; nap = due - now()) {
      const timespec timeout{nap / 1s, nap % 1s / 1ns};
      daemon_.must(::ppoll(events.data(), events.size(), &timeout, nullptr) >= 0 || errno == EINTR,
                   "watch the run");
      if (const Micros late = now() - due; late > stall_threshold) stalled_ += late;
      if ((call.revents & POLLIN) != 0 && !hear_call()) return false;
      if ((call.revents & POLLHUP) != 0) call.fd = -1;
      if (death.revents != 0 || order.revents != 0) break;
    }
    return true;
  }

  bool hear_call() {
    HeldCall call{held_calls_.get()};
    // With ENOENT a signal took the caller out of the call, which never ran.
    if (!call.receive()) return errno == ENOENT;
    if (!call.is_to_be_answered(keeper_.slot.filter)) {
      usage_.forbidden_call = call.number();
      return false;
    }
    answer(call, keeper_.slot.means, confinement_, counter_);
    return true;
  }

  // Returns whether the program itself was among the dead.
  bool reap() {
    signalfd_siginfo signal{};
    while (::read(deaths_.get(), &signal, sizeof signal) < 0 && errno == EINTR) continue;
    if (signal.ssi_signo == keeper_has_died) {
      end_the_run();
      ::_exit(1);
    }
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
  Confinement& confinement_;
  Counter& counter_;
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

int live(Init init) {
  init.prepare();
  if (!init.start()) return 1;
  init.finish(init.watch());
  return 0;
}

int count_and_live(const Keeper& keeper, Confinement&& confinement) {
  if (keeper.slot.means.has_cgroups) {
    RunCgroup cgroup{keeper.slot};
    return live({keeper, confinement, cgroup});
  }
  RunSampler sampler{keeper.slot, confinement, keeper.shared_memory()};
  return live({keeper, confinement, sampler});
}

}  // namespace

int run_init(const Keeper& keeper) {
  if (keeper.slot.means.isolation == Isolation::landlock)
    return count_and_live(keeper, Landlock{keeper.slot});
  return count_and_live(keeper, Namespaces{keeper.slot});
}

}  // namespace judged::sandbox::keeper
