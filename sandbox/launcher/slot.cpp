#include "sandbox/launcher/slot.hpp"

#include <linux/sched.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>

#include "base/file.hpp"
#include "sandbox/keeper/keeper.hpp"
#include "sandbox/launcher/require.hpp"
#include "sandbox/launcher/root.hpp"
#include "sandbox/launcher/tap.hpp"

namespace judged::sandbox::launcher {
namespace {

void set_resource_limits(Bytes stack) {
  // Solutions raise their own stack limit, so the hard one is left open.
  const rlimit stack_limit{stack.count, RLIM_INFINITY};
  require(::setrlimit(RLIMIT_STACK, &stack_limit) == 0,
          "raise the stack limit (start judged with `ulimit -Hs unlimited`)");
  const rlimit descriptors{1024, 1024};
  require(::setrlimit(RLIMIT_NOFILE, &descriptors) == 0, "limit descriptors");
  // Each timer holds a pending signal too.
  const rlimit signals{1024, 1024};
  ::setrlimit(RLIMIT_SIGPENDING, &signals);
  // The kernel ignores a limit of 0 when core dumps go to a pipe, and takes 1 to mean "none".
  const rlimit one_byte{1, 1};
  ::setrlimit(RLIMIT_CORE, &one_byte);
  for (const auto resource : {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE}) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(resource, &limit);
  }
  // A huge page would count 2 MB for one touched byte.
  require(::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0, "disable transparent huge pages");
}

// What a user namespace uses of the kernel's quotas is also charged to the effective uid that made it. Were
// that root, one run could use up the timers of every other, and the host's.
void take_quotas_of(uid_t keeper_uid) {
  require(::prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0 &&
              ::syscall(SYS_setresuid, -1, keeper_uid, -1) == 0,
          "take the slot's uid");
  ::setfsuid(0);
}

// From here on the process has no privilege on the host, and the mounts it was given are locked.
// `network_devices` is the host's /dev/net, if the slot is to have a network.
void enter_user_namespace(int launcher, const Fd& network_devices, int daemon) {
  require(::syscall(SYS_setgroups, 0, nullptr) == 0, "drop groups");
  require(::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0,
          "create a user namespace (the sysctl user.max_user_namespaces must be above 0)");
  const Fd tap = network_devices ? open_tap(network_devices.get()) : Fd{};
  char token = 0;
  require(::write(launcher, &token, 1) == 1 && ::read(launcher, &token, 1) == 1, "wait for the id maps");
  require(::syscall(SYS_setresgid, 0, 0, 0) == 0 && ::syscall(SYS_setresuid, 0, 0, 0) == 0, "change ids");
  require(::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0, "tie the slot to the launcher");
  if (!tap) return;
  bring_up(tap.get());
  wire::send(daemon, wire::Report{}, {1, {tap.get()}});
}

void map_ids(pid_t keeper, uid_t keeper_uid) {
  const std::string map = "0 " + std::to_string(keeper_uid) + " 1\n" + std::to_string(keeper::program_id) +
                          " " + std::to_string(keeper_uid + 1) + " 1\n";
  for (const char* file : {"/uid_map", "/gid_map"}) write_file("/proc/" + std::to_string(keeper) + file, map);
}

Fd memory_file_of(const void* bytes, std::size_t size) {
  Fd file{::memfd_create("judged", MFD_CLOEXEC)};
  require(static_cast<bool>(file), "memfd_create");
  write_all(file.get(), {static_cast<const char*>(bytes), size});
  return file;
}

// Leaves the process these descriptors, numbered from 0, and nothing else of the launcher's.
void keep_only(std::vector<int> descriptors) {
  for (int& fd : descriptors) fd = ::fcntl(fd, F_DUPFD, 100);
  int next = 0;
  for (const int fd : descriptors) require(::dup2(fd, next++) >= 0, "arrange descriptors");
  require(::close_range(static_cast<unsigned>(next), ~0U, 0) == 0, "close descriptors (Linux 5.9 is needed)");
}

// An interpreter looks at its streams as it starts, so they are of the kinds that a run will have.
void arrange_descriptors(keeper::Slot& slot, bool for_interpreter) {
  std::array<int, 2> pipe{};
  require(::pipe(pipe.data()) == 0, "pipe");
  const int input = memory_file_of("", 0).release();
  std::vector<int> kept{input, pipe[1], pipe[1]};
  keeper::Slot moved = slot;
  for (int* fd : {&moved.daemon, &moved.cgroups.memory, &moved.cgroups.pids, &moved.cgroups.cpu}) {
    kept.push_back(std::exchange(*fd, static_cast<int>(kept.size())));
  }
  if (for_interpreter) kept.push_back(memory_file_of(&moved, sizeof moved).release());
  keep_only(std::move(kept));
  slot = moved;
}

[[noreturn]] void become_keeper(wire::SlotRequest& request, keeper::Slot& slot, int root, int launcher,
                                uid_t keeper_uid) {
  auto environment = request.environment.pointers();
  try {
    Fd network_devices = request.network ? open_file("/dev/net", O_PATH) : Fd{};
    enter_root(root);
    require(::sethostname("sandbox", 7) == 0, "set the host name");
    set_resource_limits(request.stack);
    take_quotas_of(keeper_uid);
    enter_user_namespace(launcher, std::exchange(network_devices, {}), slot.daemon);
    const auto command = request.interpreter.pointers();
    arrange_descriptors(slot, command[0] != nullptr);
    environ = environment.data();
    if (command[0] == nullptr) keeper::serve(slot);

    require(::setenv("LD_PRELOAD", wire::preload_library, 1) == 0 && ::chdir("/workspace") == 0,
            "prepare the interpreter");
    ::execv(command[0], command.data());
    throw_errno(std::string{"start "} + command[0]);
  } catch (const std::exception& error) {
    wire::send_failure(slot.daemon, error.what(), 0);
  }
  ::_exit(1);
}

}  // namespace

pid_t start_slot(wire::SlotRequest& request, int slot_socket, int root, const CgroupTree& cgroups,
                 unsigned slot, uid_t keeper_uid) {
  const auto directories = cgroups.add_slot(slot, keeper_uid);
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0, "socketpair");
  Fd to_keeper{ends[0]};
  Fd to_launcher{ends[1]};

  clone_args arguments{.flags = CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS,
                       .exit_signal = SIGCHLD};
  if (directories.keeper) {
    arguments.flags |= CLONE_INTO_CGROUP;
    arguments.cgroup = static_cast<std::uint64_t>(directories.keeper.get());
  }
  const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
  require(pid >= 0, "create namespaces (a container must be privileged)");
  if (pid == 0) {
    to_keeper.reset();
    keeper::Slot state{.daemon = slot_socket,
                       .cgroups = {cgroups.unified(), directories.memory.get(), directories.pids.get(),
                                   directories.cpu.get()},
                       .cgroup_settings = request.cgroup,
                       .scratch = request.scratch,
                       .filter = request.filter,
                       .keeper_filter = request.keeper_filter,
                       .script = request.script.bytes};
    become_keeper(request, state, root, to_launcher.get(), keeper_uid);
  }

  // If the maps are not written, the keeper gives up when this end closes, and is reaped like any other.
  to_launcher.reset();
  try {
    if (char token = 0; ::read(to_keeper.get(), &token, 1) == 1) {
      map_ids(pid, keeper_uid);
      ::send(to_keeper.get(), &token, 1, MSG_NOSIGNAL);
    }
  } catch (const std::exception& error) {
    wire::send_failure(slot_socket, error.what(), 0);
  }
  return pid;
}

}  // namespace judged::sandbox::launcher
