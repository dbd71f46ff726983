#pragma once

#include <array>
#include <chrono>
#include <ctime>
#include <string>

namespace judged {

// Since 1970.
inline std::chrono::microseconds time_now() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

// ISO 8601, in UTC, with milliseconds.
inline std::string iso_time(std::chrono::microseconds since_1970) {
  const std::time_t seconds = since_1970.count() / 1'000'000;
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T.", ::gmtime_r(&seconds, &parts));
  return text.data() + std::to_string(1000 + since_1970.count() / 1000 % 1000).substr(1) + "Z";
}

}  // namespace judged
