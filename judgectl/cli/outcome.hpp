#pragma once

#include "base/json.hpp"
#include "judgectl/cli/command.hpp"

namespace judged::ctl {

// What a command hands back. Commands never write to standard output themselves.
struct Outcome {
  Json data;           // printed with --json
  std::string text;    // printed otherwise
  bool passed = true;  // false gives exit status 1
};

// How much of a submission's id a table shows. Commands accept the start of an id.
inline constexpr std::size_t shown_id_length = 12;

// A field for a table's cell; "" if it is absent.
inline std::string field(const Json& object, const char* key) {
  if (!object.contains(key)) return "";
  const Json& value = object.at(key);
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

// A time to the second, such as "2030-01-02 03:04:05".
inline std::string time_field(const Json& object, const char* key) {
  return field(object, key).substr(0, 19).replace(10, 1, " ");
}

// JSON in which no control character is left bare for a terminal to act on.
std::string json_text(const Json& value, int indent = -1);

}  // namespace judged::ctl
