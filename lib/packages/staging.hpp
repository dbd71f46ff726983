#pragma once

#include <cstdlib>
#include <filesystem>

#include "base/file.hpp"

namespace judged::packages {

// A private folder beside `target`, in which to prepare what a rename then puts in its place.
// It is removed with whatever is left in it.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& target) {
    std::string pattern = target.parent_path() / ".judgectl-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw_errno("write in " + target.parent_path().string());
    path_ = pattern;
    folder_ = open_file(pattern, O_DIRECTORY | O_NOFOLLOW);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  int fd() const { return folder_.get(); }

 private:
  std::filesystem::path path_;
  Fd folder_;
};

// Both paths are canonical.
inline bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return (path / "").string().starts_with((folder / "").string());
}

}  // namespace judged::packages
