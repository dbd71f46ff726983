#include "judgectl/serve/own_folder.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <fstream>

#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

fs::path temporary_parent() {
  constexpr std::size_t longest = 64;  // a socket's path has 107 bytes
  const char* named = std::getenv("TMPDIR");
  const bool fits = named != nullptr && *named == '/' && std::string_view{named}.size() <= longest &&
                    ::access(named, W_OK) == 0 && (::geteuid() != 0 || is_open_to_all(named));
  return fits ? named : "/tmp";
}

// A lock on a shared file system may not show on other machines, so the name says whose kernel holds it.
std::string own_folder_prefix() {
  std::string boot;
  std::ifstream{"/proc/sys/kernel/random/boot_id"} >> boot;
  return "judged-serve-" + boot.substr(0, 8) + "-";
}

void remove_abandoned(const fs::path& parent, const std::string& prefix) {
  std::error_code ignored;
  for (const auto& found : fs::directory_iterator{parent, ignored}) {
    const fs::path& entry = found.path();
    if (!entry.filename().string().starts_with(prefix)) continue;
    const Fd folder{::open(entry.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
    struct stat status {};
    // An empty one may be about to be locked.
    if (::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid() &&
        ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0 && !fs::is_empty(entry, ignored))
      fs::remove_all(entry, ignored);
  }
}

}  // namespace

bool is_open_to_all(const fs::path& folder) {
  std::error_code unknown;
  for (const fs::path& way : {fs::absolute(folder), fs::weakly_canonical(fs::absolute(folder), unknown)}) {
    fs::path reached;
    for (const fs::path& part : way) {
      struct stat status {};
      if (::stat((reached /= part).c_str(), &status) == 0 && (status.st_mode & S_IXOTH) == 0) return false;
    }
  }
  return true;
}

OwnFolder::OwnFolder() {
  const fs::path parent = temporary_parent();
  const std::string prefix = own_folder_prefix();
  remove_abandoned(parent, prefix);
  std::string pattern = parent / (prefix + "XXXXXX");
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw Refusal{"system", "Cannot make a folder in " + parent.string() + ": " +
                                std::generic_category().message(errno) +
                                ". Make it writable, or set TMPDIR to a short path that is."};
  }
  path_ = pattern;
  lock_ = open_file(path_, O_DIRECTORY);
  TEMP_FAILURE_RETRY(::flock(lock_.get(), LOCK_EX));
  if (::geteuid() == 0) fs::permissions(path_, fs::perms{0711});
}

OwnFolder::~OwnFolder() {
  std::error_code left_for_the_next_start;
  fs::remove_all(path_, left_for_the_next_start);
}

}  // namespace judged::ctl
