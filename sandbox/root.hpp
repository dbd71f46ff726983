#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "base/fd.hpp"

namespace judged::sandbox {

class Pool;

// A read-only file tree, in which any number of slots can stand.
// At `landlock` it is only a skeleton, which names the host's files and holds no copy of them.
struct Root {
  Fd mount_namespace;  // a skeleton has none
  Fd top;
  std::vector<std::filesystem::path> mounts;
  bool shows_host_files{};  // else every inode in it is its own

  // For a slot to stand in it.
  int entrance() const { return mount_namespace ? mount_namespace.get() : top.get(); }
  // Where the daemon finds one of the host's files that it holds. An absolute link on the way would lead out
  // to the host.
  std::filesystem::path outside(const std::filesystem::path& place) const;
  // Follows links as a program inside would. Gives nothing unless such a program could read the file.
  Fd open(const std::filesystem::path& place) const;
};

// Fills a new root, which lies in memory unless it is a skeleton. A place is an absolute path inside it, and
// its parents are made.
class RootBuilder {
 public:
  explicit RootBuilder(const Pool& pool);

  bool builds_skeleton() const { return !builder_; }

  void make_folder(const std::filesystem::path& place) const;
  void make_link(const std::filesystem::path& place, const std::filesystem::path& target) const;
  void write(const std::filesystem::path& place, std::string_view bytes) const;
  // Keeps the time of the last change, by which Python knows that its compiled files are valid.
  void copy_file(const std::filesystem::path& place, const std::filesystem::path& source) const;
  // Shows the host's own file or folder, of which `source` is a descriptor.
  void mount(const std::filesystem::path& place, int source);

  // Throws SetupError. A skeleton's `shows_host_files` is as given, and any other root's as found.
  std::shared_ptr<const Root> finish(bool skeleton_shows_host_files);

 private:
  std::filesystem::path inside(const std::filesystem::path& place) const;
  std::filesystem::path with_parents(const std::filesystem::path& place) const;

  bool must_share_devices_;  // a user namespace can make none
  Fd builder_;
  std::shared_ptr<Root> root_;
};

}  // namespace judged::sandbox
