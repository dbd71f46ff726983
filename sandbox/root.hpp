#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "base/fd.hpp"

namespace judged::sandbox {

class Pool;

// A read-only file tree, in which any number of slots can stand.
struct Root {
  Fd mount_namespace;
  Fd top;
  bool shows_host_files{};  // else every inode in it is its own

  // Where the daemon finds one of its files. An absolute link on the way would lead out to the host.
  std::filesystem::path outside(const std::filesystem::path& place) const;
  // Follows links as a program inside would. Gives nothing unless such a program could read the file.
  Fd open(const std::filesystem::path& place) const;
};

// Fills a new root, which lies in memory. A place is an absolute path inside it, and its parents are made.
class RootBuilder {
 public:
  explicit RootBuilder(const Pool& pool);

  void make_folder(const std::filesystem::path& place) const;
  void make_link(const std::filesystem::path& place, const std::filesystem::path& target) const;
  void write(const std::filesystem::path& place, std::string_view bytes) const;
  // Keeps the time of the last change, by which Python knows that its compiled files are valid.
  void copy_file(const std::filesystem::path& place, const std::filesystem::path& source) const;
  // Shows the host's own file or folder, of which `source` is a descriptor.
  void mount(const std::filesystem::path& place, int source);

  // Throws SetupError.
  std::shared_ptr<const Root> finish();

 private:
  std::filesystem::path with_parents(const std::filesystem::path& place) const;

  Fd builder_;
  Root root_;
  std::vector<std::filesystem::path> mounts_;
};

}  // namespace judged::sandbox
