#pragma once

#include <string>

#include "base/json.hpp"

// The report as JSON, whole or summarised.
namespace judged::report {

struct Report;

// Room for every section without its rows.
inline constexpr std::size_t min_statistics_bytes = 1024;

// As text, since a tree of a large report would take many times the memory.
std::string whole_json(const Report& report);

// The reply of get_statistics: the report, summarised so that its JSON text has at most `max_bytes`. Throws
// std::invalid_argument below min_statistics_bytes.
Json statistics(const Report& report, std::size_t max_bytes);

}  // namespace judged::report
