#include "judged/engine/include_block.hpp"

#include <algorithm>

namespace judged {
namespace {

constexpr std::size_t max_includes = 64;
constexpr std::size_t max_scanned_bytes = 16384;

bool skip(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

void skip_any(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(letters)));
}

// A backslash, or a trigraph for one, can join lines, and the compiler ends a line at a lone CR.
bool skip_comment(std::string_view& text, std::string_view opening, std::string_view closing) {
  if (!text.starts_with(opening)) return false;
  const std::size_t end = text.find(closing, opening.size());
  if (end == std::string_view::npos) return false;
  const std::string_view comment = text.substr(0, end);
  const bool lone_return = closing == "\n" && comment.find('\r') < comment.size() - 1;
  if (lone_return || comment.find('\\') != std::string_view::npos ||
      comment.find("?\?/") != std::string_view::npos)
    return false;
  text.remove_prefix(end + closing.size());
  return true;
}

std::string_view read_include(std::string_view& text) {
  for (const std::string_view word : {"#", "include", "<"}) {
    skip_any(text, " \t");
    if (!skip(text, word)) return {};
  }
  const std::string_view name = text.substr(0, text.find('>'));
  text.remove_prefix(name.size());
  if (!skip(text, ">")) return {};
  skip_any(text, " \t");
  return skip(text, "\n") || skip(text, "\r\n") || skip_comment(text, "//", "\n") ? name : std::string_view{};
}

}  // namespace

std::vector<std::string> leading_includes(std::string_view source, const std::set<std::string>& known) {
  std::string_view text = source.substr(0, max_scanned_bytes);
  skip(text, "\xEF\xBB\xBF");
  std::vector<std::string> names;
  while (names.size() < max_includes) {
    skip_any(text, " \t\r\n");
    if (skip_comment(text, "//", "\n") || skip_comment(text, "/*", "*/")) continue;
    const auto header = known.find(std::string{read_include(text)});
    if (header == known.end()) break;
    names.push_back(*header);
  }
  return names;
}

}  // namespace judged
