#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace judged::sandbox {

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// The paths that match a glob pattern and lead somewhere. There may be none, as distributions differ.
std::vector<std::filesystem::path> matches_of(const std::string& pattern);

// Which of the host's files a sandbox's root holds, each under its own name.
struct RootPlan {
  std::set<std::filesystem::path> shown;                         // files and whole folders; none is a link
  std::map<std::filesystem::path, std::filesystem::path> links;  // that lead to them, with their targets
  std::set<std::filesystem::path> passed;                        // folders that such a way leaves by ".."

  // Adds what the path leads to, which it returns, and the way there.
  std::filesystem::path add(const std::filesystem::path& path);

  // Whether this is one of the shown paths, or lies in one.
  bool covers(const std::filesystem::path& real_path) const;
  // The same, or whether a part of it is shown.
  bool overlaps(const std::filesystem::path& real_path) const;
};

}  // namespace judged::sandbox
