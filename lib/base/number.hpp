#pragma once

#include <charconv>
#include <cmath>
#include <optional>

#include "base/text.hpp"

namespace judged {

// Nothing unless all of `text` is a number that the type can hold.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

// A finite number as a person writes it: it may have a plus sign, and spaces around it.
inline std::optional<double> parse_decimal(std::string_view text) {
  text = trim(text);
  const auto number = parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace judged
