#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace judged {

// The folder of this process's cgroup in the v1 hierarchy of `controller`, or with "" in the unified one.
std::optional<std::filesystem::path> own_cgroup(const std::string& controller);

}  // namespace judged
