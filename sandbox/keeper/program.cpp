#include "sandbox/keeper/program.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>

#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

void drop_privileges(const Channel& init) {
  init.must(::syscall(SYS_setresgid, program_id, program_id, program_id) == 0, "change the gid");
  init.must(::syscall(SYS_setresuid, program_id, program_id, program_id) == 0, "change the uid");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  const std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  init.must(::syscall(SYS_capset, &header, none.data()) == 0, "drop capabilities");
  // Changing uid gave /proc/self to root.
  init.must(::prctl(PR_SET_DUMPABLE, 1) == 0, "take over /proc/self");
}

// Returns the descriptor on which init hears of forbidden calls, if there is one.
wire::Descriptors load_filter(const Channel& init, wire::Filter& filter) {
  const sock_fprog program{filter.length, filter.code.data()};
  wire::Descriptors listener;
  const long fd = ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
  if (fd >= 0) {
    listener.add(static_cast<int>(fd));
    return listener;
  }
  // A process can have one listener only, and WSL2 takes it for mirrored networking. Kill without the name.
  init.must(errno == EBUSY, "load the seccomp filter");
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

void become_program(Channel init, const Keeper& keeper) {
  close_all_but(init);
  init.must(::setsid() >= 0, "start a session");
  ::umask(022);
  sigset_t no_signals{};
  ::sigprocmask(SIG_SETMASK, &no_signals, nullptr);
  drop_privileges(init);
  // When the host runs short, the kernel should kill a submission and not the judge.
  init.must(write_text(AT_FDCWD, "/proc/self/oom_score_adj", "1000"), "raise oom_score_adj");

  if (keeper.interpreter != nullptr) keeper.interpreter->pages.fault_in();

  wire::Descriptors descriptors = load_filter(init, keeper.slot.filter);
  init.must(wire::send(init.socket, wire::Report{}, descriptors), "report to init");
  descriptors.close_all();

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
