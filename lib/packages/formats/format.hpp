#pragma once

#include <functional>

#include "packages/draft.hpp"
#include "packages/package.hpp"

namespace judged::packages {

// The paths in a draft need to last only until this returns.
using DraftSink = std::function<void(Draft)>;

struct Format {
  std::string name;
  // Is asked about files as well as folders, so it must be quick.
  bool (*recognises)(const std::filesystem::path&){};
  // Throws a Refusal for what cannot be judged rightly.
  void (*read)(const Package&, const DraftSink&){};
  // It recognises so much that, in a contest, it counts only if no other format finds anything.
  bool last_resort{};
};

// In the order in which they are tried.
std::vector<Format> package_formats();

}  // namespace judged::packages
