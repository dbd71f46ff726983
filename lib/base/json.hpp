#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace judged {

using Json = nlohmann::json;

struct BadJson : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::size_t max_json_depth = 64;
inline constexpr std::size_t max_request_values = 100'000;

// Parses text from outside. Throws BadJson if it is malformed, nests deeper than max_json_depth or holds
// more than `max_values` values: a tree takes many times the memory of its text.
Json parse_json(std::string_view text, std::size_t max_values = SIZE_MAX);

// For files that people edit: also refuses a key that stands twice in one object.
Json parse_document(std::string_view text);

// Whole numbers without a fraction, and no digits that are only rounding.
Json tidy_number(double value);

// One line of valid UTF-8; other bytes in strings become U+FFFD.
std::string to_text(const Json& value);

}  // namespace judged

#ifndef JUDGED_LARGE_UNITS  // many small units compile sooner if json.cpp instantiates it for them
extern template class nlohmann::basic_json<>;
#endif
