#pragma once

#include "packages/draft.hpp"
#include "packages/package.hpp"

namespace judged::packages {

// The files that no statement may show or link to. The draft must have its tests and programs.
class SecretFiles {
 public:
  SecretFiles(const Draft& draft, const Package& package);

  // Of a real path.
  bool may_hold(const std::filesystem::path& file) const;

 private:
  const Package& package_;
  std::set<std::filesystem::path> programs_;
  std::set<std::filesystem::path> test_stems_;  // a picture of a test is named after it
};

}  // namespace judged::packages
