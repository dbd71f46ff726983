#pragma once

#include <filesystem>

#include "base/fd.hpp"

namespace judged::ctl {

// Whether every user may pass through what exists of this path.
bool is_open_to_all(const std::filesystem::path& folder);

// A temporary folder for one `judgectl serve`, in which a socket's path fits. Root's can be passed through by
// other users, as its children become such. Making one removes those that killed processes left.
class OwnFolder {
 public:
  OwnFolder();
  OwnFolder(const OwnFolder&) = delete;
  OwnFolder& operator=(const OwnFolder&) = delete;
  ~OwnFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Fd lock_;
};

}  // namespace judged::ctl
