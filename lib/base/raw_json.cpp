#include "base/raw_json.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace judged::raw_json {
namespace {

constexpr auto nowhere = std::string_view::npos;
// So many are kept in the pass that checks a level, which then mostly needs no second one.
constexpr std::size_t few_values = 1000;

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = opening;
  while ((quote = text.find('"', quote + 1)) != nowhere) {
    const std::size_t backslashes = quote - 1 - text.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) break;
  }
  if (text.substr(opening, quote - opening).find('\n') != nowhere)
    throw Malformed{"a string is still open at the end of its line"};
  return quote;
}

std::string_view between(char opening, std::string_view text, char closing, const char* kind) {
  text = trim(text);
  if (text.size() < 2 || text.front() != opening || text.back() != closing)
    throw Malformed{in_quotes(text) + " is not " + kind};
  return text.substr(1, text.size() - 2);
}

// Removes a value from `rest`, with the separator that must stand before any further one.
std::string_view take_value(std::string_view& rest, char separator) {
  const std::size_t length = value_length(rest).value_or(0);
  if (length == 0) throw Malformed{"a whole value was expected at " + in_quotes(rest)};
  const std::string_view value = rest.substr(0, length);
  rest = trim(rest.substr(length));
  if (rest.empty()) return value;
  if (rest.front() != separator || rest.size() == 1)
    throw Malformed{std::string{"'"} + separator + "' and a value were expected at " + in_quotes(rest)};
  rest = trim(rest.substr(1));
  return value;
}

unsigned take_code_unit(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, 4);
  unsigned unit = 0;
  if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() != 4)
    throw Malformed{"\\u needs four hex digits"};
  rest.remove_prefix(4);
  return unit;
}

void append_escaped_character(std::string& text, std::string_view& rest) {
  unsigned code = take_code_unit(rest);
  if (code >> 10U == 0x36 && rest.starts_with("\\u")) {
    std::string_view after = rest.substr(2);
    if (const unsigned low = take_code_unit(after); low >> 10U == 0x37) {
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (low & 0x3FFU);
      rest = after;
    }
  }
  unsigned continuations = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(continuations == 0 ? code : 0xFF80U >> continuations | code >> 6 * continuations);
  while (continuations-- > 0) text += static_cast<char>(0x80U | (code >> 6 * continuations & 0x3FU));
}

}  // namespace

std::optional<std::size_t> value_length(std::string_view text) {
  if (text.substr(0, 1).find_first_of("[{\"") != 0)
    return std::min(text.size(), text.find_first_of(",:]} \t\r\n"));
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"' && (at = closing_quote(text, at)) == nowhere) break;
    if (byte == '[' || byte == '{') ++depth;
    if (byte == ']' || byte == '}') --depth;
    if (depth == 0) return at + 1;
  }
  return std::nullopt;
}

void for_each_item(std::string_view array, const std::function<void(std::string_view)>& visit) {
  for (std::string_view rest = trim(between('[', array, ']', "a list")); !rest.empty();)
    visit(take_value(rest, ','));
}

void for_each_member(std::string_view object,
                     const std::function<void(std::string_view, std::string_view)>& visit) {
  for (std::string_view rest = trim(between('{', object, '}', "an object")); !rest.empty();) {
    const std::string_view key = take_value(rest, ':');
    between('"', key, '"', "a string");
    visit(key, take_value(rest, ','));
  }
}

std::vector<std::string_view> items(std::string_view array) {
  std::vector<std::string_view> found;
  std::size_t count = 0;
  for_each_item(array, [&](std::string_view item) {
    if (++count <= few_values) found.push_back(item);
  });
  if (count == found.size()) return found;
  found.clear();
  found.reserve(count);
  for_each_item(array, [&](std::string_view item) { found.push_back(item); });
  return found;
}

std::map<std::string, std::string_view> members(std::string_view object) {
  std::map<std::string, std::string_view> found;
  const auto keep = [&](std::string_view key, std::string_view value) { found[unquoted(key)] = value; };
  std::size_t count = 0;
  for_each_member(object, [&](std::string_view key, std::string_view value) {
    if (++count <= few_values) keep(key, value);
  });
  if (count > few_values) for_each_member(object, keep);
  return found;
}

std::map<std::string, std::string_view> members_among(std::string_view object,
                                                      std::initializer_list<std::string_view> keys) {
  std::map<std::string, std::string_view> found;
  for_each_member(object, [&](std::string_view quoted_key, std::string_view value) {
    std::string key = unquoted(quoted_key);
    if (std::ranges::find(keys, key) != keys.end()) found[std::move(key)] = value;
  });
  return found;
}

std::string unquoted(std::string_view string) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  std::string_view rest = between('"', string, '"', "a string");
  std::string text;
  text.reserve(rest.size());
  for (std::size_t at = rest.find('\\'); at != nowhere; at = rest.find('\\')) {
    text += rest.substr(0, at);
    const char letter = at + 1 < rest.size() ? rest[at + 1] : ' ';
    if (letter != 'u' && letters.find(letter) == nowhere)
      throw Malformed{"an unknown escape starts " + in_quotes(rest.substr(at))};
    rest.remove_prefix(at + 2);
    if (letter == 'u') {
      append_escaped_character(text, rest);
    } else {
      text += meanings[letters.find(letter)];
    }
  }
  text += rest;
  return text;
}

}  // namespace judged::raw_json
