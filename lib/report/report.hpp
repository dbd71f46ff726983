#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/json.hpp"

// The report as JSON, whole or summarised.
namespace judged::report {

struct Report;

// Room for every section without its rows.
inline constexpr std::size_t min_statistics_bytes = 1024;

Json whole_json(const Report& report);

// The reply of get_statistics: the report on the logs in `runs_dir`, or on one run's log, summarised so
// that its JSON text has at most `max_bytes`. Throws std::invalid_argument below min_statistics_bytes, and
// std::system_error if the folder exists but cannot be listed.
Json statistics(const std::filesystem::path& runs_dir, const std::optional<std::string>& only_run,
                std::size_t max_bytes);

}  // namespace judged::report
