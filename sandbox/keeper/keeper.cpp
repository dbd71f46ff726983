#include "sandbox/keeper/keeper.hpp"

#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "sandbox/keeper/init.hpp"
#include "sandbox/keeper/procfs.hpp"
#include "sandbox/keeper/run_cgroup.hpp"

namespace judged::sandbox::keeper {
namespace {

constexpr std::size_t init_stack_bytes = 1U << 20U;

// What every descendant inherits, so that no exec can gain a privilege.
void restrict_descendants(const Channel& daemon, Slot& slot) {
  daemon.must(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "set no_new_privs");
  if (slot.means.isolation == Isolation::landlock) {
    daemon.must(::syscall(SYS_landlock_restrict_self, slot.landlock.keeper_rules, 0) == 0, "enter Landlock");
  } else {
    for (unsigned long capability = 0; ::prctl(PR_CAPBSET_READ, capability) >= 0; ++capability)
      daemon.must(::prctl(PR_CAPBSET_DROP, capability) == 0, "drop the capability bounding set");
  }
  const sock_fprog program{slot.keeper_filter.length, slot.keeper_filter.code.data()};
  daemon.must(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) == 0, "load the keeper's filter");
}

// Returns once init, and with it every process of the run, has ended.
bool run_one_sandbox(Keeper keeper, const Channel& daemon) {
  void* stack = ::mmap(nullptr, init_stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  daemon.must(stack != MAP_FAILED, "map a stack for init");
  const int namespaces = keeper.slot.means.isolation == Isolation::landlock ? 0 : CLONE_NEWPID | CLONE_NEWNS;
  // The keeper only waits meanwhile. With CLONE_VFORK that wait would count in the host's load average.
  const pid_t init =
      ::clone([](void* argument) { return run_init(*static_cast<Keeper*>(argument)); },
              static_cast<char*>(stack) + init_stack_bytes, CLONE_VM | namespaces | SIGCHLD, &keeper);
  daemon.must(init > 0, "start the run's init");
  int status = 0;
  daemon.must(::waitpid(init, &status, 0) == init, "wait for init");
  ::munmap(stack, init_stack_bytes);
  return status == 0;
}

[[noreturn]] void serve_for_ever(Keeper keeper) {
  const Slot& slot = keeper.slot;
  const Channel daemon{slot.daemon};
  restrict_descendants(daemon, keeper.slot);
  ::umask(0);
  for (;;) {
    daemon.must(!slot.means.has_cgroups || create_run_cgroup(slot.cgroups), "create the run's cgroup");
    // The launcher removes what a retired slot leaves.
    if (!run_one_sandbox(keeper, daemon)) ::_exit(0);
    daemon.must(!slot.means.has_cgroups || remove_run_cgroup(slot.cgroups), "remove the run's cgroup");
  }
}

}  // namespace

bool drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  const std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return ::syscall(SYS_capset, &header, none.data()) == 0;
}

bool offer_to_the_oom_killer() { return write_text(AT_FDCWD, "/proc/self/oom_score_adj", "1000"); }

void serve(Slot& slot) {
  if (slot.script[0] == '\0') serve_for_ever({slot});
  const Channel daemon{slot.daemon};
  Interpreter interpreter;
  daemon.must(::prctl(PR_GET_TID_ADDRESS, &interpreter.thread_id) == 0,
              "find libc's thread id (CONFIG_CHECKPOINT_RESTORE)");
  if (std::getenv("JUDGED_SHARE_PAGES") == nullptr) {
    daemon.must(interpreter.pages.survey(), "list the interpreter's pages");
  } else {
    interpreter.shared_memory = status_of(::getpid()).size_in_kibibytes("RssAnon:");
    daemon.must(interpreter.shared_memory != Bytes{}, "measure the interpreter's memory");
  }
  if (setjmp(interpreter.resume) == 0) serve_for_ever({slot, &interpreter});
}

}  // namespace judged::sandbox::keeper
