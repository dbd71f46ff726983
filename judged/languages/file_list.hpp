#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "base/fd.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "judged/languages/packages.hpp"

namespace judged {

// What a runtime and the config say that a kind of sandbox holds. A survey finds what that comes to.
struct FileList {
  // Each line that it prints, if that is the path of something, is mounted too.
  struct Question {
    Words command;
    bool with_folder{};  // and so is the folder that holds it
  };

  // In these two, "{prefix}" stands for what it is at the time of a survey.
  Words mounts;     // glob patterns
  Words leave_out;  // patterns of paths within the mounts
  Words required;   // paths, which the config names
  std::vector<Question> questions;
  WantedPackages packages;
  // Those of judged's own, by their places in the sandbox. They are opened while the daemon is root.
  std::map<std::filesystem::path, std::shared_ptr<const Fd>> supplied;
  std::map<std::filesystem::path, std::string> written;

  std::filesystem::path program;
  // What no sandbox may show: by its real path, the name that the config has for it.
  std::map<std::filesystem::path, std::string> secrets;
  std::optional<Bytes> largest_copy;  // of one mount; none if these files are never copied
  bool is_live{};                     // its mounts are shown as they are, and nobody looks into them
};

// The folder above the program's `bin`.
inline std::filesystem::path prefix_of(const std::filesystem::path& program) {
  return std::filesystem::canonical(program).parent_path().parent_path();
}

// The same without following links, as a venv's interpreter is one.
inline std::filesystem::path environment_of(const std::filesystem::path& program) {
  return program.parent_path().parent_path();
}

}  // namespace judged
