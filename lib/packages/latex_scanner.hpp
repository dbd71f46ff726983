#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace judged::packages {

// Takes LaTeX source apart from the front. What is never closed runs to the end.
class LatexScanner {
 public:
  explicit LatexScanner(std::string_view source) : rest_{source} {}

  bool done() const { return rest_.empty(); }
  bool at(std::string_view start) const { return rest_.starts_with(start); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(std::string_view start) { return at(start) && !take(start.size()).empty(); }
  void skip_spaces() { take(rest_.find_first_not_of(" \t")); }

  std::string_view digits() { return take(rest_.find_first_not_of("0123456789")); }

  // Passes `end` too.
  std::string_view verbatim_up_to(std::string_view end) {
    const std::string_view taken = take(rest_.find(end));
    take(end.size());
    return taken;
  }

  // The same, but an `end` does not count if it is escaped, in braces or in a comment, or closes a `start`.
  std::string_view up_to(std::string_view end, std::string_view start = {}) {
    std::size_t length = 0;
    for (int braces = 0, depth = 0; length < rest_.size(); ++length) {
      const std::string_view here = rest_.substr(length);
      if (braces <= 0 && starts_with_whole(here, end) && depth-- == 0) break;
      if (!start.empty() && braces <= 0 && here.starts_with(start)) ++depth;
      if (here[0] == '%') length += std::min(here.find('\n'), here.size());
      if (here[0] == '\\') length += std::max<std::size_t>(verbatim_length(here), 2) - 1;
      braces += here[0] == '{' ? 1 : here[0] == '}' ? -1 : 0;
    }
    const std::string_view taken = take(length);
    take(end.size());
    return taken;
  }

  // What follows a backslash: letters, or one other character.
  std::string command_name() {
    const auto end =
        std::ranges::find_if(rest_, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    return std::string{take(std::max<std::size_t>(end - rest_.begin(), 1))};
  }

  std::string_view optional_argument() { return skip("[") ? up_to("]") : ""; }

  // A group without its braces, a command, or one character.
  std::string_view argument() {
    take(rest_.find_first_not_of(" \t\n"));
    if (skip("{")) return up_to("}");
    const char* start = rest_.data();
    if (!skip("\\")) return take(1);
    return {start, command_name().size() + 1};
  }

 private:
  // So that \figure is not taken for \fi.
  static bool starts_with_whole(std::string_view text, std::string_view start) {
    const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
    return text.starts_with(start) &&
           !(is_letter(start.back()) && text.size() > start.size() && is_letter(text[start.size()]));
  }

  // Of a command within whose argument % and braces mean nothing; else 0.
  static std::size_t verbatim_length(std::string_view text) {
    for (const std::string_view name : {"\\verb", "\\url", "\\href"}) {
      if (!starts_with_whole(text, name) || text.size() == name.size()) continue;
      const std::size_t end =
          text.substr(0, 2000).find(text[name.size()] == '{' ? '}' : text[name.size()], name.size() + 1);
      return end == std::string_view::npos ? 0 : end + 1;
    }
    return 0;
  }

  std::string_view rest_;
};

}  // namespace judged::packages
