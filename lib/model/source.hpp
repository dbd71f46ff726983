#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"

namespace judged {

struct File {
  std::string path;  // relative
  std::string bytes;
};

// A program as it was written, and what it is built with.
struct Source {
  std::string language;
  std::string code;  // the entry point, which gets its runtime's name for a source, such as main.cpp
  // Beside the entry point. Where a language links an executable, those with its extensions are compiled too.
  std::vector<File> files;
  std::optional<Words> options;          // the compiler's, in place of the runtime's
  std::optional<Limits> compile_limits;  // in place of the daemon's own, but with no more memory
  bool links_files{true};                // if not, its files are only there to be included
  bool with_packages{};                  // it may import what the daemon offers to jobs, such as numpy

  std::size_t size() const {
    std::size_t bytes = code.size();
    for (const File& file : files) bytes += file.path.size() + file.bytes.size();
    return bytes;
  }
};

}  // namespace judged
