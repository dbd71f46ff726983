#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace judged {

struct File {
  std::string path;  // relative
  std::string bytes;
};

// A program as it was written.
struct Source {
  std::string language;
  std::string code;  // the entry point, which gets its runtime's name for a source, such as main.cpp
  // Beside the entry point. Where a language links an executable, those with its extensions are compiled too.
  std::vector<File> files;
  std::optional<Words> options;  // the compiler's, in place of the runtime's
};

}  // namespace judged
