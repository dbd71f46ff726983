#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace judged {

using Words = std::vector<std::string>;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// At most `max_bytes` from one end of `text`, not cut inside a UTF-8 character.
std::string_view head(std::string_view text, std::size_t max_bytes);
std::string_view tail(std::string_view text, std::size_t max_bytes);

// A caller's text for use in a message: in quotes, and short.
std::string in_quotes(std::string_view text);

std::string_view trim(std::string_view text);
// Removes the first line from `text`, and gives it without its line feed.
std::string_view take_line(std::string_view& text);
// The same for the first word of a trimmed text, and the blanks after it.
std::string_view take_token(std::string_view& text);
std::string lower_case(std::string_view text);
std::vector<std::string> split(std::string_view text, std::string_view separators = " \t\r\n");
// `names` has spaces between them.
bool is_one_of(std::string_view word, std::string_view names);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// A command for a person to paste into a shell.
std::string shell_words(std::vector<std::string> words);

// The name among `names` that `word` is probably a misspelling of, or "".
std::string closest_name(std::string_view word, const std::vector<std::string>& names);

}  // namespace judged
