// The only privileged code. The daemon starts it with a socket as descriptor 3, and it takes two requests:
// build a root, and make a slot in one. Neither names a path of the host's. When the daemon goes, the
// launcher ends every slot and removes their cgroups or folders.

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
#include "sandbox/keeper/processes.hpp"
#include "sandbox/launcher/root.hpp"
#include "sandbox/launcher/site.hpp"

namespace judged::sandbox::launcher {
namespace {

constexpr int daemon_socket = 3;
constexpr std::size_t max_builders = 256;

class Launcher {
 public:
  explicit Launcher(std::unique_ptr<Site> site) : site_{std::move(site)} {
    for (unsigned slot = 0; slot < most_slots; ++slot) free_slots_.insert(slot);
  }
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  ~Launcher() {
    for (const auto& [keeper, slot] : slots_) ::kill(keeper, SIGKILL);
    for (const pid_t builder : builders_) ::kill(builder, SIGKILL);
    reap(0);
  }

  void say_ready() const {
    const Fd folder = site_->folder_for_skeletons();
    wire::send(daemon_socket, wire::Report{.means = site_->means()}, {folder ? 1U : 0U, {folder.get()}});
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
    for (pid_t child = 0; (child = ::waitpid(-1, nullptr, flags)) > 0;) {
      if (builders_.erase(child) > 0) continue;
      const auto kept = slots_.extract(child);
      kill_orphans();
      if (!kept) continue;
      const unsigned slot = kept.mapped();
      try {
        site_->remove_slot(slot);
        free_slots_.insert(slot);
      } catch (const std::exception& error) {
        std::fprintf(stderr, "judged-launcher: %s\n", error.what());
      }
    }
  }

 private:
  // A slot's pid namespace ends with its keeper. Without one, what is left of the slot falls to the launcher.
  void kill_orphans() const {
    for (const pid_t child : keeper::ProcessList{keeper::ProcessList::Depth::children}) {
      if (!slots_.contains(child) && !builders_.contains(child)) ::kill(child, SIGKILL);
    }
  }

  void start_builder(int socket) {
    if (builders_.size() == max_builders) throw std::runtime_error{"too many roots are being built"};
    const pid_t builder = ::fork();
    if (builder < 0) throw_errno("fork");
    if (builder == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      ::close(daemon_socket);
      build_root(socket, site_->means().isolation);
    }
    builders_.insert(builder);
  }

  void add_slot(wire::SlotRequest& request, int socket, int root) {
    if (free_slots_.empty()) throw std::runtime_error{"every slot is in use"};
    const unsigned slot = *free_slots_.begin();
    slots_[site_->start_slot(request, socket, root, slot)] = slot;
    free_slots_.erase(slot);
  }

  std::unique_ptr<Site> site_;
  std::set<unsigned> free_slots_;
  std::map<pid_t, unsigned> slots_;
  std::set<pid_t> builders_;
};

// `place` is a named cgroup or empty, and at `landlock` the folder for runs' files.
std::unique_ptr<Site> site_at(std::string_view level, uid_t first_uid, const std::string& place) {
  if (level == name_of(Isolation::landlock)) return landlock_site(first_uid, place);
  return level == name_of(Isolation::user) ? user_site(place) : full_site(first_uid, place);
}

void serve(std::string_view level, uid_t first_uid, const std::string& place) {
  // Only the daemon's exit ends the launcher, so that it always cleans up.
  sigset_t signals{};
  ::sigfillset(&signals);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  const Fd arrivals{::signalfd(-1, &signals, SFD_CLOEXEC)};
  if (!arrivals) throw_errno("signalfd");

  Launcher launcher{site_at(level, first_uid, place)};
  launcher.say_ready();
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
  if (argc != 4) {
    std::fputs("judged starts this program; it is not for direct use.\n", stderr);
    return 2;
  }
  try {
    sandbox::launcher::serve(argv[1], static_cast<uid_t>(std::stoul(argv[2])), argv[3]);
    return 0;
  } catch (const std::exception& error) {
    sandbox::wire::send_failure(sandbox::launcher::daemon_socket, error.what(), 0);
    return 1;
  }
}
