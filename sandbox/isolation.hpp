#pragma once

#include <array>
#include <string_view>

namespace judged::sandbox {

// How runs are confined, from the strongest. docs/isolation.md describes each.
enum class Isolation { full, user, landlock };

inline constexpr std::array<std::string_view, 3> isolation_names{"full", "user", "landlock"};

constexpr std::string_view name_of(Isolation level) {
  return isolation_names[static_cast<std::size_t>(level)];
}

// What a launcher has found to work with.
struct Means {
  Isolation isolation{};
  bool has_cgroups{};  // else init counts by sampling
  bool has_own_uids{};
};

}  // namespace judged::sandbox
