#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/number.hpp"

namespace judged {

// A decimal number without rounding. Two are equal if their values are: 1.50 and 15e-1, say.
struct ExactDecimal {
  bool negative{};
  std::string digits;  // no zero at either end
  std::int64_t exponent{};

  bool operator==(const ExactDecimal&) const = default;

  static std::optional<ExactDecimal> parse(std::string_view text) {
    ExactDecimal number{.negative = take_minus(text)};
    if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
      std::string_view power = text.substr(mark + 1);
      const bool below_one = take_minus(power);
      const auto size = parse_number<std::uint32_t>(power);
      if (!size) return std::nullopt;
      number.exponent = below_one ? -std::int64_t{*size} : std::int64_t{*size};
      text = text.substr(0, mark);
    }
    std::string& digits = number.digits = text;
    if (const std::size_t point = digits.find('.'); point != std::string::npos)
      number.exponent -= static_cast<std::int64_t>(digits.erase(point, 1).size() - point);
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
    digits.erase(0, digits.find_first_not_of('0'));
    for (; digits.ends_with('0'); digits.pop_back()) ++number.exponent;
    return digits.empty() ? ExactDecimal{} : number;
  }

 private:
  static bool take_minus(std::string_view& text) {
    const bool minus = text.starts_with('-');
    if (minus || text.starts_with('+')) text.remove_prefix(1);
    return minus;
  }
};

}  // namespace judged
