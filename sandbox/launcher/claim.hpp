#pragma once

#include <optional>

#include "base/fd.hpp"

namespace judged::sandbox::launcher {

inline constexpr const char* lock_directory = "/run/judged-locks";

// A daemon's number on this machine, which names its cgroups and its block of uids. The kernel releases it
// when the launcher ends.
struct Claim {
  unsigned number{};
  Fd lock;
};

std::optional<Claim> try_claim(unsigned number);
Claim claim_first_free();

}  // namespace judged::sandbox::launcher
