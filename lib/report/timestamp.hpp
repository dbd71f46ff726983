#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace judged::report {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

// ISO 8601, to the second or finer. A time without a zone is local.
std::optional<Time> parse_timestamp(std::string_view text);

// In UTC, to the second.
std::string format_timestamp(Time time);

}  // namespace judged::report
