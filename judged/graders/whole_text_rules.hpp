#pragma once

#include <string_view>

// The comparisons that need the whole of both texts. docs/verdicts.md has their rules.
namespace judged {

using WholeTextRule = bool (*)(std::string_view output, std::string_view answer);

bool same_unordered_tokens(std::string_view output, std::string_view answer);
bool same_decimal_lines(std::string_view output, std::string_view answer);
bool same_line_sets(std::string_view output, std::string_view answer);
bool same_close_tokens(std::string_view output, std::string_view answer);
bool same_when_trimmed(std::string_view output, std::string_view answer);
bool contains_answer(std::string_view output, std::string_view answer);
bool same_json(std::string_view output, std::string_view answer);
bool same_wrapped_json(std::string_view output, std::string_view answer);

}  // namespace judged
