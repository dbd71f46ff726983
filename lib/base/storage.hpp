#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

// What can befall a server's files while it runs.
namespace judged {

// Remembers which file a path named. Keep that file open, or its number may be given to another.
class KnownFile {
 public:
  explicit KnownFile(std::filesystem::path path);

  // "PATH has been deleted", "PATH has been replaced", or "" if the path still names that file.
  std::string loss() const;

 private:
  std::filesystem::path path_;
  std::optional<std::pair<dev_t, ino_t>> identity_;
};

// How little room `folder` has left, or "" if it has enough or cannot be asked.
std::string disk_shortage(const std::filesystem::path& folder);

}  // namespace judged
