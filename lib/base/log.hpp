#pragma once

#include <string>
#include <string_view>

// A server's own log, on standard error. A line starts with its time and level. Link judged_log.
namespace judged::log {

// Makes each message one printable line that starts with `program` instead. Call it before any thread starts.
void use_plain_lines(const std::string& program);

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);

}  // namespace judged::log
