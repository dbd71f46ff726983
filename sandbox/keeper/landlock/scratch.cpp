#include "sandbox/keeper/landlock/scratch.hpp"

#include <fcntl.h>

#include <utility>

#include "sandbox/keeper/counter.hpp"
#include "sandbox/keeper/folder.hpp"

namespace judged::sandbox::keeper {
namespace {

// The kernel grants this lease only on a file that nobody else has open.
bool is_unused(int file) {
  const Fd opened{::open(path_of_own(file).c_str(), O_RDONLY | O_CLOEXEC)};
  return opened && ::fcntl(opened.get(), F_SETLEASE, F_WRLCK) == 0;
}

std::pair<dev_t, ino_t> identity_of(const Fd& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

bool empty_folder(const char* path) {
  constexpr int flags = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  Fd folder{::open(path, flags)};
  // A count of steps could lead above the top, if a dying run still moved a folder.
  for (const auto top = identity_of(folder); folder;) {
    Fd deeper;
    bool removed = true;
    for_each_entry(folder.get(), [&](const dirent64& entry) {
      const std::string_view name = entry.d_name;
      if (deeper || name == "." || name == ".." || ::unlinkat(folder.get(), entry.d_name, 0) == 0) return;
      if (errno == EISDIR && ::unlinkat(folder.get(), entry.d_name, AT_REMOVEDIR) == 0) return;
      if (errno == ENOTEMPTY && ::fchmodat(folder.get(), entry.d_name, 0700, 0) == 0)
        deeper.reset(::openat(folder.get(), entry.d_name, flags));
      removed &= static_cast<bool>(deeper);
    });
    if (!removed || (!deeper && identity_of(folder) == top)) return removed;
    folder = deeper ? std::move(deeper) : Fd{::openat(folder.get(), "..", flags)};
  }
  return false;
}

bool WrittenFiles::add(int file) {
  struct stat status {};
  if (::fstat(file, &status) != 0) return false;
  if (!S_ISREG(status.st_mode) ||
      std::ranges::count(std::span{files_}.first(count_), status.st_ino, &File::inode) > 0)
    return true;
  if (count_ == files_.size()) size();
  // Such a descriptor keeps the file, and does not count as a use of it.
  Fd kept{::open(path_of_own(file).c_str(), O_PATH | O_CLOEXEC)};
  if (!kept || count_ == files_.size()) return false;
  files_[count_++] = {kept.release(), status.st_ino};
  return true;
}

Bytes WrittenFiles::size() {
  Bytes all{};
  for (std::size_t i = count_; i-- > 0;) {
    struct stat status {};
    ::fstat(files_[i].descriptor, &status);
    const bool is_kept = status.st_nlink > 0 || !is_unused(files_[i].descriptor);
    (is_kept ? all : let_go_).count += static_cast<std::uint64_t>(status.st_blocks) * 512;
    if (is_kept) continue;
    ::close(files_[i].descriptor);
    files_[i] = files_[--count_];
  }
  // On overlayfs a mapping keeps a file without being a use of it, so only so much is forgotten.
  return {all.count + (is_on_overlay_ ? less(let_go_, mebibytes(1024)).count : 0)};
}

}  // namespace judged::sandbox::keeper
