#pragma once

#include "packages/draft.hpp"
#include "packages/package.hpp"

namespace judged::packages {

inline constexpr const char* neuro_oj_format_name = "neuro-oj";

// For a task from Neuro OJ's queue, which has the `runtime_config` that its package has lost on import.
// Throws a Refusal.
Draft read_neuro_task(const Package& package, Json runtime_config);

}  // namespace judged::packages
