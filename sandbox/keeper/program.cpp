#include "sandbox/keeper/program.hpp"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>

namespace judged::sandbox::keeper {
namespace {

// Returns the descriptor on which init hears of forbidden calls, if there is one.
wire::Descriptors load_filter(const Channel& init, Slot& slot) {
  wire::Filter& filter = slot.filter;
  const sock_fprog program{filter.length, filter.code.data()};
  wire::Descriptors listener;
  const auto load = [&](unsigned long flags) {
    return ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER | flags,
                     &program);
  };
  // Since Linux 5.19, no signal need interrupt a call that init has begun to make.
  constexpr unsigned long wait_killable = 1U << 5U;
  long fd = load(wait_killable);
  if (fd < 0 && errno == EINVAL) fd = load(0);
  if (fd >= 0) {
    listener.add(static_cast<int>(fd));
    return listener;
  }
  // A process can have one listener only, and WSL2 takes it for mirrored networking. Kill without the name.
  init.must(errno == EBUSY, "load the seccomp filter");
  init.must(slot.means.isolation == Isolation::full,
            "listen to the seccomp filter, as the host does so already");
  wire::replace_result(filter.code, SECCOMP_RET_USER_NOTIF, SECCOMP_RET_KILL_PROCESS);
  wire::replace_result(filter.code, wire::answer_call, SECCOMP_RET_ALLOW);
  init.must(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) == 0, "load the seccomp filter");
  return listener;
}

void close_all_but(const Channel& init) {
  const auto kept = static_cast<unsigned>(init.socket);
  init.must((kept == 3 || ::close_range(3, kept - 1, 0) == 0) && ::close_range(kept + 1, ~0U, 0) == 0,
            "close inherited descriptors");
}

}  // namespace

void become_program(Channel init, const Keeper& keeper, const Confinement& confinement) {
  confinement.confine_program(init);
  close_all_but(init);
  init.must(::setsid() >= 0, "start a session");
  ::umask(022);
  sigset_t no_signals{};
  ::sigprocmask(SIG_SETMASK, &no_signals, nullptr);

  if (keeper.interpreter != nullptr) keeper.interpreter->pages.fault_in();

  wire::Descriptors descriptors = load_filter(init, keeper.slot);
  init.must(wire::send(init.socket, wire::Report{}, descriptors), "report to init");
  descriptors.close_all();
  // The kernel lets a process pass descriptors while its uid has fewer in flight than its own limit. Where
  // programs share that uid, the sandbox's messages so need the higher one.
  if (keeper.slot.means.isolation != Isolation::full) {
    const rlimit lower{most_descriptors, most_descriptors};
    init.must(::setrlimit(RLIMIT_NOFILE, &lower) == 0, "limit descriptors");
  }

  wire::Start start;
  init.must(wire::receive(init.socket, start, descriptors) == sizeof start, "receive the command");
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    init.must(::dup2(descriptors.numbers[static_cast<std::size_t>(stream)], stream) == stream,
              "set up a stream");
  }
  for (std::size_t i = 0; i < start.lend.count; ++i) {
    const int lent = descriptors.numbers[descriptors.count - start.lend.count + i];
    init.must(::dup2(lent, wire::first_lent_descriptor + static_cast<int>(i)) >= 0, "keep a lent file");
  }
  if (keeper.interpreter != nullptr) {
    init.must(::close_range(3, wire::first_lent_descriptor - 1, 0) == 0, "close the link to init");
    std::longjmp(keeper.interpreter->resume, 1);
  }
  const auto argv = start.argv.pointers();
  if (start.has_executable) {
    ::execveat(descriptors.numbers[3], "", argv.data(), environ, AT_EMPTY_PATH);
    // A source can shape its own image, so one that does not load is the program's failure.
    if (errno != ENOMEM && errno != ENFILE && errno != EAGAIN) {
      constexpr std::string_view why = "The program's image cannot be loaded.\n";
      ::_exit(::write(STDERR_FILENO, why.data(), why.size()) > 0 ? 127 : 126);
    }
  } else {
    ::execv(argv[0], argv.data());
  }
  wire::send_failure(init.socket, argv[0], errno);
  ::_exit(1);
}

}  // namespace judged::sandbox::keeper
