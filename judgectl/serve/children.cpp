#include "judgectl/serve/children.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/file.hpp"
#include "judgectl/host/programs.hpp"

namespace judged::ctl {
namespace {

// The kernel signals the owner of a pipe's end when the other end closes. Unlike PR_SET_PDEATHSIG, that
// outlasts a change of user.
void hold_lifeline(int end, int signal) {
  if (::fcntl(end, F_SETOWN, ::getpid()) != 0 || ::fcntl(end, F_SETSIG, signal) != 0 ||
      ::fcntl(end, F_SETFL, O_ASYNC) != 0 || ::fcntl(end, F_SETFD, 0) != 0)
    throw_errno("tie it to judgectl");
}

[[noreturn]] void become_child(ChildPlan plan, int lifeline) {
  try {
    ::setsid();
    hold_lifeline(lifeline, plan.signal_if_orphaned);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    for (const int descriptor : plan.lent) ::fcntl(descriptor, F_SETFD, 0);
    for (const auto& [name, value] : plan.variables) ::setenv(name.c_str(), value.c_str(), 1);
    // Another user may be unable to reach it by its path.
    const Fd program = open_file(plan.argv[0], O_PATH);
    if (plan.before_exec) plan.before_exec();
    std::signal(SIGTERM, SIG_DFL);
    const sigset_t none{};
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::execv(plan.argv[0].c_str(), as_argv(plan.argv).data());
    ::fexecve(program.get(), as_argv(plan.argv).data(), environ);
    throw_errno("execute it");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "judgectl: cannot start %s: %s\n", plan.argv[0].c_str(), error.what());
  }
  ::_exit(127);
}

}  // namespace

void Child::signal(int number) const {
  if (runs()) ::kill(pid, number);
}

std::string Child::ending() const {
  const int status = wait_status.value_or(0);
  return WIFSIGNALED(status) ? std::string{"was ended by SIG"} + ::sigabbrev_np(WTERMSIG(status))
                             : "exited with status " + std::to_string(WEXITSTATUS(status));
}

Children::Children() {
  sigset_t heard{};
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGPIPE}) ::sigaddset(&heard, signal);
  // Under nohup a closed terminal is no reason to stop.
  if (struct sigaction hangup{}; ::sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    ::sigaddset(&heard, SIGHUP);
  ::sigprocmask(SIG_BLOCK, &heard, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  signals_.reset(::signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_) throw_errno("signalfd");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

const Child& Children::start(const ChildPlan& plan) {
  Pipe lifeline;
  const pid_t pid = ::fork();
  if (pid < 0) throw_errno("start " + plan.argv[0]);
  if (pid == 0) become_child(plan, lifeline.reading.get());
  return children_.emplace_back(Child{pid, std::move(lifeline.writing)});
}

bool Children::wait(std::optional<std::chrono::milliseconds> patience, int watched) {
  std::array<pollfd, 2> events{{{signals_.get(), POLLIN}, {watched, POLLIN}}};
  ::poll(events.data(), events.size(), patience ? static_cast<int>(patience->count()) : -1);
  for (signalfd_siginfo heard{}; ::read(signals_.get(), &heard, sizeof heard) > 0;) {
    if (heard.ssi_signo != SIGCHLD && heard.ssi_signo != SIGPIPE) ++stop_requests_;
  }
  reap();
  return events[1].revents != 0;
}

void Children::wait_for_orphans() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  for (reap(); has_descendants_ && std::chrono::steady_clock::now() < deadline;) wait(100ms);
}

// Orphans too: as pid 1 we get all of a container's.
void Children::reap() {
  int status = 0;
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
    for (Child& child : children_) {
      if (child.pid == ended && child.runs()) child.wait_status = status;
    }
  }
  has_descendants_ = ended == 0;
}

}  // namespace judged::ctl
