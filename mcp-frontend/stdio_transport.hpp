#pragma once

#include <functional>

#include "mcp-frontend/settings.hpp"

namespace judged::mcp {

// Hands on each line of a stream without its LF, and never holds more than `max_bytes` of one. A longer line
// is reported as soon as that is known, and the rest of it is skipped.
void read_lines(int fd, std::size_t max_bytes, const std::function<void(const std::string&)>& take,
                const std::function<void()>& too_long);

// Serves one client, a message a line, until standard input ends.
void serve_stdio(const Settings& settings);

}  // namespace judged::mcp
