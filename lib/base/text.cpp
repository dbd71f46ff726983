#include "base/text.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <numeric>

namespace judged {
namespace {

constexpr int longest_continuation = 3;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string_view head(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  for (int i = 0; i < longest_continuation && max_bytes > 0 && continues_character(text[max_bytes]); ++i) {
    --max_bytes;
  }
  return text.substr(0, max_bytes);
}

std::string_view tail(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  text.remove_prefix(text.size() - max_bytes);
  for (int i = 0; i < longest_continuation && !text.empty() && continues_character(text.front()); ++i) {
    text.remove_prefix(1);
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  std::string quoted{"\""};
  const std::string_view shown = head(text, 80);
  // A message travels as a C string.
  quoted += replace_all(std::string{shown}, {"\0", 1}, "\\0");
  return quoted.append(shown.size() < text.size() ? "…\"" : "\"");
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view take_token(std::string_view& text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::string_view token = text.substr(0, text.find_first_of(blanks));
  text.remove_prefix(std::min(text.find_first_not_of(blanks, token.size()), text.size()));
  return token;
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

bool is_one_of(std::string_view word, std::string_view names) {
  return std::ranges::count(split(names), word) > 0;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string replaced;
  std::size_t start = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, start)) {
    replaced.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return std::move(start == 0 ? text : replaced.append(text, start));
}

std::string shell_words(std::vector<std::string> words) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_-+=/.,:@", letter) != nullptr;
  };
  for (std::string& word : words) {
    if (word.empty() || !std::ranges::all_of(word, plain)) word = "'" + replace_all(word, "'", "'\\''") + "'";
  }
  return join(words, " ");
}

std::string closest_name(std::string_view word, const std::vector<std::string>& names) {
  const std::string lower = lower_case(head(word, 80));
  std::string closest;
  std::size_t least = lower.size() < 6 ? 2 : 3;
  for (const std::string& name : names) {
    if (const std::size_t distance = edit_distance(lower, lower_case(name)); distance < least) {
      least = distance;
      closest = name;
    }
  }
  if (!closest.empty() || lower.size() < 5) return closest;
  // A name without its unit or qualifier, such as time_limit for time_limit_cpu.
  const auto longer = std::ranges::find_if(names, [&](const auto& name) { return name.starts_with(lower); });
  return longer == names.end() ? "" : *longer;
}

}  // namespace judged
