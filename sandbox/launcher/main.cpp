// The only privileged code. The daemon starts it with a socket as descriptor 3, and it takes two requests:
// build a root, and make a slot in one. Neither names a path of the host's. When the daemon goes, the
// launcher ends every slot and removes the cgroups.

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <memory>
#include <set>

#include "base/file.hpp"
#include "sandbox/launcher/claim.hpp"
#include "sandbox/launcher/root.hpp"
#include "sandbox/launcher/slot.hpp"

namespace judged::sandbox::launcher {
namespace {

constexpr int daemon_socket = 3;
constexpr std::size_t max_builders = 256;

class Launcher {
 public:
  Launcher(uid_t first_uid, const std::string& named_cgroup)
      : claim_{claim_first_free()},
        first_uid_{first_uid + claim_.number * ids_per_daemon},
        cgroups_{claim_.number, named_cgroup} {
    for (unsigned slot = 0; slot < ids_per_daemon / ids_per_slot; ++slot) free_slots_.insert(slot);
  }
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  // A keeper is pid 1 of a namespace that holds all of its slot.
  ~Launcher() {
    for (const auto& [keeper, slot] : slots_) ::kill(keeper, SIGKILL);
    for (const pid_t builder : builders_) ::kill(builder, SIGKILL);
    reap(0);
  }

  // Returns false once the daemon has gone.
  bool take_request() {
    const auto request = std::make_unique<wire::SlotRequest>();
    wire::Descriptors descriptors;
    const long size = wire::receive(daemon_socket, *request, descriptors);
    const bool wants_root = size == sizeof(wire::RootRequest) && descriptors.count == 1;
    if (!wants_root && (size != sizeof *request || descriptors.count != 2)) return false;
    const int socket = descriptors.numbers[0];
    try {
      wants_root ? start_builder(socket) : add_slot(*request, socket, descriptors.numbers[1]);
    } catch (const std::exception& error) {
      wire::send_failure(socket, error.what(), 0);
    }
    descriptors.close_all();
    return true;
  }

  void reap(int flags) noexcept {
    for (pid_t keeper = 0; (keeper = ::waitpid(-1, nullptr, flags)) > 0;) {
      if (builders_.erase(keeper) > 0) continue;
      const unsigned slot = slots_.extract(keeper).mapped();
      try {
        cgroups_.remove_slot(slot);
        free_slots_.insert(slot);
      } catch (const std::exception& error) {
        std::fprintf(stderr, "judged-launcher: %s\n", error.what());
      }
    }
  }

 private:
  void start_builder(int socket) {
    if (builders_.size() == max_builders) throw std::runtime_error{"too many roots are being built"};
    const pid_t builder = ::fork();
    if (builder < 0) throw_errno("fork");
    if (builder == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      ::close(daemon_socket);
      build_root(socket);
    }
    builders_.insert(builder);
  }

  void add_slot(wire::SlotRequest& request, int socket, int root) {
    if (free_slots_.empty()) throw std::runtime_error{"every sandbox uid is in use"};
    const unsigned slot = *free_slots_.begin();
    slots_[start_slot(request, socket, root, cgroups_, slot, first_uid_ + slot * ids_per_slot)] = slot;
    free_slots_.erase(slot);
  }

  Claim claim_;
  uid_t first_uid_;
  CgroupTree cgroups_;
  std::set<unsigned> free_slots_;
  std::map<pid_t, unsigned> slots_;
  std::set<pid_t> builders_;
};

void serve(uid_t first_uid, const std::string& named_cgroup) {
  // Only the daemon's exit ends the launcher, so that it always cleans up.
  sigset_t signals{};
  ::sigfillset(&signals);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  const Fd arrivals{::signalfd(-1, &signals, SFD_CLOEXEC)};
  if (!arrivals) throw_errno("signalfd");

  Launcher launcher{first_uid, named_cgroup};
  wire::send(daemon_socket, wire::Report{});
  for (std::array<pollfd, 2> events{{{daemon_socket, POLLIN}, {arrivals.get(), POLLIN}}};;) {
    if (::poll(events.data(), events.size(), -1) < 0) continue;
    if (signalfd_siginfo signal{};
        events[1].revents != 0 && ::read(arrivals.get(), &signal, sizeof signal) > 0) {
      launcher.reap(WNOHANG);
    }
    if (events[0].revents != 0 && !launcher.take_request()) return;
  }
}

}  // namespace
}  // namespace judged::sandbox::launcher

int main(int argc, char** argv) {
  namespace sandbox = judged::sandbox;
  if (argc != 3) {
    std::fputs("judged starts this program; it is not for direct use.\n", stderr);
    return 2;
  }
  try {
    sandbox::launcher::serve(static_cast<uid_t>(std::stoul(argv[1])), argv[2]);
    return 0;
  } catch (const std::exception& error) {
    sandbox::wire::send_failure(sandbox::launcher::daemon_socket, error.what(), 0);
    return 1;
  }
}
