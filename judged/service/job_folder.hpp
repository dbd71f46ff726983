#pragma once

#include <filesystem>
#include <string_view>

#include "base/units.hpp"

namespace judged {

// The files that one connection has sent for its jobs. They go with this object.
class JobFolder {
 public:
  explicit JobFolder(const std::filesystem::path& parent);
  JobFolder(const JobFolder&) = delete;
  JobFolder& operator=(const JobFolder&) = delete;
  ~JobFolder();

  // Throws a Refusal for a name that leads outside, or past a limit.
  void append(const std::string& name, std::string_view bytes);
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Bytes size_{};
  std::size_t parts_{};
};

}  // namespace judged
