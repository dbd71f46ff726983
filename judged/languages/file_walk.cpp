#include "judged/languages/file_walk.hpp"

#include <dirent.h>
#include <fnmatch.h>

#include <algorithm>
#include <memory>

#include "base/file.hpp"

namespace judged {
namespace {

struct FolderCloser {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

void require_gone(const std::string& place) {
  if (errno != ENOENT) throw_errno("read " + place);
}

void walk_from(int parent, const char* name, const std::string& place, const Words& leave_out,
               const FileVisitor& visit, Walk walk) {
  const auto matches = [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), place.c_str(), FNM_PATHNAME) == 0;
  };
  if (std::ranges::any_of(leave_out, matches)) return;
  struct stat status {};
  if (::fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return require_gone(place);
  if (S_ISREG(status.st_mode) && (status.st_mode & S_IROTH) == 0) return;
  if (S_ISDIR(status.st_mode) && (status.st_mode & S_IXOTH) == 0) return;
  visit(place, status);
  if (!S_ISDIR(status.st_mode) || (status.st_mode & S_IROTH) == 0) return;

  const int folder = ::openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return require_gone(place);
  const std::unique_ptr<DIR, FolderCloser> entries{::fdopendir(folder)};
  if (!entries) throw_errno("read " + place);
  while (const dirent* entry = ::readdir(entries.get())) {
    if (walk == Walk::no_regular_files && entry->d_type == DT_REG) continue;
    if (const std::string_view child = entry->d_name; child != "." && child != "..")
      walk_from(folder, entry->d_name, place + "/" + entry->d_name, leave_out, visit, walk);
  }
}

}  // namespace

std::string as_pattern(const std::string& path) {
  std::string pattern;
  for (const char letter : path) {
    if (std::string_view{"\\*?["}.find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

void walk_files(const std::string& top, const std::string& place, const Words& leave_out,
                const FileVisitor& visit, Walk walk) {
  walk_from(AT_FDCWD, (top + place).c_str(), place, leave_out, visit, walk);
}

}  // namespace judged
