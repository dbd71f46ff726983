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

// A program's uid and gid in its slot's user namespace. The keeper's are 0 at `full`, and else the same.
inline constexpr unsigned program_id = 1000;

// What a launcher has found to work with.
struct Means {
  Isolation isolation{};
  bool has_cgroups{};  // else init counts by sampling
  bool has_own_uids{};
  // What programs find their ids to be. Each of the `id_count` from these on is some slot's.
  unsigned first_uid{program_id};
  unsigned first_gid{program_id};
  unsigned id_count{1};
};

}  // namespace judged::sandbox
