#include "sandbox/keeper/answers.hpp"

#include <sys/socket.h>
#include <sys/sysinfo.h>

#include <csignal>

#include "sandbox/keeper/processes.hpp"
#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

// A program sees how much memory the host has, by which glibc's qsort chooses its method, and nothing that
// another run could change.
void answer_sysinfo(const HeldCall& call) {
  struct sysinfo host {};
  ::sysinfo(&host);
  struct sysinfo shown {};
  shown.totalram = shown.freeram = host.totalram;
  shown.mem_unit = host.mem_unit;
  shown.procs = 1;
  call.answer(call.write(0, {reinterpret_cast<const char*>(&shown), sizeof shown}) ? 0 : -EFAULT);
}

// Each of these calls names its target first. The run has a session of its own, so its groups are its own.
void answer_signal(const HeldCall& call) {
  const pid_t target = call.integer(0);
  if (call.number() != SYS_kill || target != -1) {
    const auto is_in_group = [&](pid_t process) { return -::getpgid(process) == target; };
    const bool is_own =
        target == 0 || (target > 0 ? is_of_the_run(target) : std::ranges::any_of(ProcessList{}, is_in_group));
    return is_own ? call.let_go_on() : call.answer(-ESRCH);
  }
  const auto caller = static_cast<pid_t>(status_of(call.thread()).number("Tgid:").value_or(0));
  long result = -ESRCH;
  for (const pid_t process : ProcessList{}) {
    if (process != caller && ::kill(process, call.integer(1)) == 0) result = 0;
  }
  call.answer(result);
}

// Without a network namespace, only a Unix socket that must connect first, which init does, is harmless.
bool could_reach_the_host(const HeldCall& call) {
  const int type = call.integer(1) & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  const bool is_pair_for_packets = call.number() == SYS_socketpair && type == SOCK_SEQPACKET;
  return (call.number() == SYS_socket || call.number() == SYS_socketpair) &&
         (call.integer(0) != AF_UNIX || (type != SOCK_STREAM && !is_pair_for_packets));
}

}  // namespace

void answer(const HeldCall& call, const Means& means, Confinement& confinement, Counter& counter) {
  using Kind = AnsweredCall::Kind;
  const AnsweredCall& shape = *find_answered_call(call.number());
  switch (shape.kind) {
    case Kind::system_info:
      return answer_sysinfo(call);
    case Kind::signal:
      return answer_signal(call);
    case Kind::socket:
      if (means.isolation == Isolation::landlock && could_reach_the_host(call)) return call.answer(-EACCES);
      [[fallthrough]];
    case Kind::new_task:
    case Kind::shared_mapping:
    case Kind::pipe:
    case Kind::socket_option:
      return counter.admit(call, shape);
    default:
      return call.answer(confinement.make_call(call, shape));
  }
}

}  // namespace judged::sandbox::keeper
