#include "sandbox/root_plan.hpp"

#include <glob.h>

#include <algorithm>
#include <span>

namespace judged::sandbox {
namespace {

namespace fs = std::filesystem;

// Like canonical(), noting the way.
fs::path resolve(const fs::path& path, RootPlan& plan) {
  fs::path real = "/";
  for (const fs::path& part : path.relative_path()) {
    if (part.empty() || part == ".") continue;
    if (part == "..") plan.passed.insert(real);
    real = part == ".." ? real.parent_path() : real / part;
    if (!fs::is_symlink(real)) continue;
    const fs::path target = plan.links[real] = fs::read_symlink(real);
    real = resolve(real.parent_path() / target, plan);
  }
  return real;
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string& start = folder.native();
  return path.native().starts_with(start) &&
         (path.native().size() == start.size() || start == "/" || path.native()[start.size()] == '/');
}

std::vector<fs::path> matches_of(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_BRACE | GLOB_NOCHECK, nullptr, &found);
  const std::span names{found.gl_pathv, found.gl_pathc};
  std::vector<fs::path> paths{names.begin(), names.end()};
  ::globfree(&found);
  std::erase_if(paths, [](const fs::path& path) {
    std::error_code unreachable;
    return !fs::exists(path, unreachable);
  });
  return paths;
}

fs::path RootPlan::add(const fs::path& path) {
  fs::path real = resolve(path, *this);
  if (covers(real)) return real;
  std::erase_if(shown, [&](const fs::path& earlier) { return is_within(earlier, real); });
  shown.insert(real);
  return real;
}

bool RootPlan::covers(const fs::path& real_path) const {
  return std::ranges::any_of(shown, [&](const fs::path& each) { return is_within(real_path, each); });
}

bool RootPlan::overlaps(const fs::path& real_path) const {
  return covers(real_path) ||
         std::ranges::any_of(shown, [&](const fs::path& each) { return is_within(each, real_path); });
}

}  // namespace judged::sandbox
