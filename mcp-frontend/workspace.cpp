#include "mcp-frontend/workspace.hpp"

#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged::mcp {
namespace {

namespace fs = std::filesystem;

// The reply holds the folder's path up to three times.
constexpr std::size_t max_target_bytes = 1024;
constexpr std::size_t max_other_files = 20;
constexpr std::string_view temporary_prefix = ".judge-mcp-";

// A folder, and its path for messages. The kernel keeps whatever is opened through it beneath it, even if
// links appear after the path was checked.
class Folder {
 public:
  explicit Folder(const fs::path& path) : path_{path}, fd_{open_file(path, O_PATH | O_DIRECTORY)} {}

  Folder make_folders(const fs::path& relative) const {
    Folder folder{path_, open(".", O_PATH | O_DIRECTORY)};
    for (const fs::path& name : relative) {
      if (name.empty() || name == ".") continue;
      if (::mkdirat(folder.fd_.get(), name.c_str(), 0777) != 0 && errno != EEXIST)
        folder.fail("create", name);
      folder = Folder{folder.path_ / name, folder.open(name, O_PATH | O_DIRECTORY)};
    }
    return folder;
  }

  bool holds(const fs::path& name, std::string_view bytes) const {
    const Fd file = open_if_present(name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (!file) return false;
    struct stat status {};
    if (::fstat(file.get(), &status) != 0) fail("stat", name);
    if (!S_ISREG(status.st_mode)) refuse(name, "is not a regular file");
    return static_cast<std::size_t>(status.st_size) == bytes.size() && read_all(file.get()) == bytes;
  }

  // By renaming, so that nobody reads half a file and a hard link's other names keep their contents.
  void replace(const fs::path& name, std::string_view bytes) const {
    const std::string temporary = std::string{temporary_prefix} + std::to_string(::gettid());
    ::unlinkat(fd_.get(), temporary.c_str(), 0);
    try {
      write_all(open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0666).get(), bytes);
      if (::renameat(fd_.get(), temporary.c_str(), fd_.get(), name.c_str()) != 0) throw_errno("rename");
    } catch (const std::system_error& error) {
      ::unlinkat(fd_.get(), temporary.c_str(), 0);
      throw std::system_error{error.code(), "write " + (path_ / name).string()};
    }
  }

  const fs::path& path() const { return path_; }

 private:
  Folder(fs::path path, Fd fd) : path_{std::move(path)}, fd_{std::move(fd)} {}

  Fd open_if_present(const fs::path& name, unsigned flags, mode_t mode = 0) const {
    open_how how{.flags = flags | O_CLOEXEC, .mode = mode, .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    Fd fd{static_cast<int>(::syscall(SYS_openat2, fd_.get(), name.c_str(), &how, sizeof how))};
    if (fd || errno == ENOENT) return fd;
    if (errno == ELOOP) refuse(name, "is reached through a symbolic link, which may leave the workspace");
    if (errno == ENOTDIR) refuse(name, "needs a folder where there is a file");
    fail("open", name);
  }

  Fd open(const fs::path& name, unsigned flags, mode_t mode = 0) const {
    Fd fd = open_if_present(name, flags, mode);
    if (!fd) fail("open", name);
    return fd;
  }

  [[noreturn]] void fail(const char* operation, const fs::path& name) const {
    throw_errno(operation + (" " + (path_ / name).string()));
  }

  [[noreturn]] void refuse(const fs::path& name, const std::string& fault) const {
    throw WorkspaceError{(path_ / name).string() + " " + fault +
                         ". Remove that, or give another target_dir."};
  }

  fs::path path_;
  Fd fd_;
};

// Links are resolved here, so that those which stay inside the workspace work.
fs::path relative_target(const fs::path& root, const std::string& target) {
  if (target.size() > max_target_bytes ||
      std::ranges::any_of(target, [](unsigned char c) { return c < ' '; })) {
    throw WorkspaceError{"target_dir must be a path of at most " + std::to_string(max_target_bytes) +
                         " bytes without control characters. Leave it out to use the default folder."};
  }
  fs::path relative = fs::weakly_canonical(root / target).lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..") {
    throw WorkspaceError{"target_dir " + in_quotes(target) + " resolves outside the workspace " +
                         root.string() + " (AGENT_WORKSPACE). Give a folder inside it."};
  }
  return relative;
}

std::vector<std::string> find_other_files(const fs::path& directory, const std::vector<ProblemFile>& files) {
  std::set<fs::path> own;
  std::set<fs::path> folders{""};
  for (const ProblemFile& file : files) {
    own.insert({file.path, file.path.parent_path()});
    folders.insert(file.path.parent_path());
  }
  std::vector<std::string> others;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(directory / folder)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator{directory / folder}) {
      const std::string name = entry.path().filename();
      if (!own.contains(folder / name) && !name.starts_with(temporary_prefix))
        others.push_back(folder / name);
    }
  }
  std::ranges::sort(others);
  others.resize(std::min(others.size(), max_other_files));
  return others;
}

}  // namespace

ProblemFolder write_problem(const fs::path& workspace, const std::string& target,
                            const std::vector<ProblemFile>& files) {
  try {
    fs::create_directories(workspace);
    const Folder root{fs::canonical(workspace)};
    const fs::path relative = relative_target(root.path(), target);
    const Folder folder = root.make_folders(relative);
    // Every file is checked before any is written, so a refusal changes none.
    std::vector<ProblemFile> stale;
    for (const ProblemFile& file : files) {
      if (!folder.holds(file.path, file.bytes)) stale.push_back(file);
    }
    ProblemFolder written{folder.path(), relative, find_other_files(folder.path(), files)};
    for (const ProblemFile& file : stale) {
      folder.make_folders(file.path.parent_path()).replace(file.path.filename(), file.bytes);
    }
    return written;
  } catch (const std::system_error& error) {
    throw WorkspaceError{std::string{"Cannot write the problem's files: "} + error.what() +
                         ". AGENT_WORKSPACE and target_dir must be folders that this user can write to."};
  }
}

}  // namespace judged::mcp
