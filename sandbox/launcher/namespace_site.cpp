// The levels `full` and `user`. At `user` the launcher first enters a user namespace in which its one uid is
// root, and from there on does the same with that uid alone.

#include <linux/capability.h>
#include <linux/sched.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>

#include "sandbox/launcher/cgroup_tree.hpp"
#include "sandbox/launcher/claim.hpp"
#include "sandbox/launcher/keeper_start.hpp"
#include "sandbox/launcher/require.hpp"
#include "sandbox/launcher/root.hpp"
#include "sandbox/launcher/site.hpp"
#include "sandbox/launcher/tap.hpp"

namespace judged::sandbox::launcher {
namespace {

// At `full` a slot has two host uids: the keeper's, and the next for its programs.
constexpr unsigned ids_per_slot = 2;
constexpr unsigned ids_per_daemon = most_slots * ids_per_slot;

constexpr std::string_view user_namespace_step =
    "create a user namespace (the sysctl user.max_user_namespaces must be above 0, and neither a container "
    "nor AppArmor may forbid it)";

// What a user namespace uses of the kernel's quotas is also charged to the effective uid that made it. Were
// that root, one run could use up the timers of every other, and the host's.
void take_quotas_of(uid_t keeper_uid) {
  require(::prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0 &&
              ::syscall(SYS_setresuid, -1, keeper_uid, -1) == 0,
          "take the slot's uid");
  ::setfsuid(0);
}

// Only root keeps its capabilities when it starts an interpreter, and at `user` the keeper is not root.
void keep_capabilities_through_exec() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  require(::syscall(SYS_capget, &header, sets.data()) == 0, "capget");
  for (auto& part : sets) part.inheritable = part.permitted;
  require(::syscall(SYS_capset, &header, sets.data()) == 0, "capset");
  for (const unsigned long capability : {CAP_DAC_OVERRIDE, CAP_SETPCAP, CAP_SYS_PTRACE, CAP_SYS_ADMIN})
    require(::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0, "keep a capability");
}

class NamespaceSite final : public Site {
 public:
  NamespaceSite(uid_t first_uid, const std::string& named_cgroup)
      : claim_{claim_first_free()}, first_uid_{first_uid + claim_->number * ids_per_daemon} {
    cgroups_.emplace(claim_->number, named_cgroup);
    cgroups_->remove_stale();
  }

  explicit NamespaceSite(const std::string& named_cgroup) {
    // It is alone in that cgroup, so no other daemon's number can clash with its own.
    if (!named_cgroup.empty() || CgroupTree::is_delegated()) cgroups_.emplace(0, named_cgroup);
    const std::string uid = std::to_string(::geteuid());
    const std::string gid = std::to_string(::getegid());
    require(::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0, user_namespace_step);
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", "0 " + uid + " 1");
    write_file("/proc/self/gid_map", "0 " + gid + " 1");
  }

  Means means() const override {
    return {claim_ ? Isolation::full : Isolation::user, cgroups_.has_value(), claim_.has_value()};
  }

  pid_t start_slot(wire::SlotRequest& request, int socket, int root, unsigned number) override {
    const uid_t keeper_uid = claim_ ? first_uid_ + number * ids_per_slot : 0;
    const auto directories =
        cgroups_ ? cgroups_->add_slot(number, keeper_uid) : CgroupTree::SlotDirectories{};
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
      keeper::Slot slot = slot_for(request, socket, means());
      slot.cgroups = {cgroups_ && cgroups_->unified(), directories.memory.get(), directories.pids.get(),
                      directories.cpu.get()};
      live_as_slot(slot, [&] {
        Fd network_devices = request.network ? open_file("/dev/net", O_PATH) : Fd{};
        enter_root(root);
        require(::sethostname("sandbox", 7) == 0 && ::chdir("/workspace") == 0, "set the host name");
        limit_resources(request.stack, means().isolation);
        if (claim_) take_quotas_of(keeper_uid);
        enter_user_namespace(to_launcher.get(), std::exchange(network_devices, {}), socket);
        limit_pending_signals();
        become_keeper(request, slot, wire::preload_library);
      });
    }

    // If the maps are not written, the keeper gives up when this end closes, and is reaped like any other.
    to_launcher.reset();
    try {
      if (char token = 0; ::read(to_keeper.get(), &token, 1) == 1) {
        map_ids(pid, keeper_uid);
        ::send(to_keeper.get(), &token, 1, MSG_NOSIGNAL);
      }
    } catch (const std::exception& error) {
      wire::send_failure(socket, error.what(), 0);
    }
    return pid;
  }

  void remove_slot(unsigned number) override {
    if (cgroups_) cgroups_->remove_slot(number);
  }

 private:
  // From here on the process has no privilege on the host, and the mounts it was given are locked.
  // `network_devices` is the host's /dev/net, if the slot is to have a network.
  void enter_user_namespace(int launcher, const Fd& network_devices, int daemon) const {
    require(!claim_ || ::syscall(SYS_setgroups, 0, nullptr) == 0, "drop groups");
    require(::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0, user_namespace_step);
    const Fd tap = network_devices ? open_tap(network_devices.get()) : Fd{};
    char token = 0;
    require(::write(launcher, &token, 1) == 1 && ::read(launcher, &token, 1) == 1, "wait for the id maps");
    if (claim_) {
      require(::syscall(SYS_setresgid, 0, 0, 0) == 0 && ::syscall(SYS_setresuid, 0, 0, 0) == 0, "change ids");
    } else {
      keep_capabilities_through_exec();
    }
    require(::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0, "tie the slot to the launcher");
    if (!tap) return;
    bring_up(tap.get());
    wire::send(daemon, wire::Report{}, {1, {tap.get()}});
  }

  void map_ids(pid_t keeper, uid_t keeper_uid) const {
    const std::string program = std::to_string(program_id) + " ";
    const std::string map = claim_ ? "0 " + std::to_string(keeper_uid) + " 1\n" + program +
                                         std::to_string(keeper_uid + 1) + " 1\n"
                                   : program + "0 1\n";
    for (const char* file : {"/uid_map", "/gid_map"})
      write_file("/proc/" + std::to_string(keeper) + file, map);
  }

  std::optional<Claim> claim_;  // only at `full`
  uid_t first_uid_{};
  std::optional<CgroupTree> cgroups_;
};

}  // namespace

std::unique_ptr<Site> full_site(uid_t first_uid, const std::string& named_cgroup) {
  return std::make_unique<NamespaceSite>(first_uid, named_cgroup);
}

std::unique_ptr<Site> user_site(const std::string& named_cgroup) {
  return std::make_unique<NamespaceSite>(named_cgroup);
}

}  // namespace judged::sandbox::launcher
