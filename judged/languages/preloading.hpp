#pragma once

#include <map>

#include "base/text.hpp"
#include "judged/languages/packages.hpp"

namespace judged {

// Which modules a waiting interpreter may import ahead of its runs.
struct Preloading {
  std::vector<Words> standard;         // groups, each of which is loaded with those before it
  std::map<std::string, Words> parts;  // of a package, which are loaded with it
};

struct Preload {
  std::string modules;  // with spaces between them
  bool has_packages{};
};

// Guesses from the source's import statements. A wrong guess costs only time. So that the kinds of waiting
// interpreter stay few, a source that imports several packages gets them all.
Preload preload_for(std::string_view source, const Preloading& preloading, const FoundPackages& packages);

}  // namespace judged
