#pragma once

#include <sys/stat.h>

#include <functional>

#include "base/text.hpp"

namespace judged {

using FileVisitor = std::function<void(const std::string& place, const struct stat& status)>;

enum class Walk { all, no_regular_files };

// Visits `top` + `place` and all in it that a sandboxed program could open, but for what matches a pattern of
// `leave_out`. Follows no link. What goes away meanwhile is passed over.
void walk_files(const std::string& top, const std::string& place, const Words& leave_out,
                const FileVisitor& visit, Walk walk = Walk::all);

// The glob pattern that matches only this text.
std::string as_pattern(const std::string& path);

}  // namespace judged
