#include "judged/config/state_folder.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

// Only an empty folder is handed over: one with contents may be somebody else's.
void provide(const fs::path& folder, const std::optional<Account>& user) {
  ::umask(022);
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms{::geteuid() == 0 ? 0750U : 0700U});
  if (user && fs::is_empty(folder) && ::lchown(folder.c_str(), user->uid, user->gid) != 0) {
    throw_errno("give " + folder.string() + " to " + user->name);
  }
}

}  // namespace

Fd take_state_folder(const Config& config) {
  for (const fs::path& folder : {config.state_dir, config.runs_dir, config.cache_dir})
    provide(folder, config.user);
  // The ledger holds every run's source code.
  ::umask(027);
  Fd lock = open_file(config.state_dir, O_DIRECTORY);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  throw std::runtime_error{"another judged already uses the state folder " + config.state_dir.string() +
                           ". Stop it, or use --state."};
}

void require_writable_state(const Config& config) {
  for (const fs::path& path : {config.state_dir, config.runs_dir, config.cache_dir, config.ledger_file()}) {
    if (::access(path.c_str(), R_OK | W_OK) == 0 || (errno == ENOENT && path == config.ledger_file()))
      continue;
    if (errno == ENOENT)
      throw std::runtime_error{path.string() + " has been deleted. judged makes it at its next start."};
    throw_errno("the daemon has no capabilities, so its user must own its state: chown -R " +
                (config.user        ? config.user->name
                 : ::geteuid() == 0 ? "root"
                                    : std::to_string(::geteuid())) +
                " " + path.string());
  }
}

}  // namespace judged
