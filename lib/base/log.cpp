#include "base/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "base/table.hpp"

namespace judged::log {
namespace {

bool lines_are_plain = false;

spdlog::logger& logger() {
  static const auto shared = [] {
    auto made = spdlog::stderr_color_mt("log");
    made->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$: %v");
    return made;
  }();
  return *shared;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  const std::string line = lines_are_plain ? printable(message) : std::string{message};
  logger().log(level, spdlog::string_view_t{line});
}

}  // namespace

void use_plain_lines(const std::string& program) {
  logger().set_pattern(program + ": %v");
  lines_are_plain = true;
}

void info(std::string_view message) { write(spdlog::level::info, message); }
void warn(std::string_view message) { write(spdlog::level::warn, message); }
void error(std::string_view message) { write(spdlog::level::err, message); }

}  // namespace judged::log
