#include "base/table.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>

#include "base/file.hpp"

namespace judged {
namespace {

constexpr std::string_view replacement = "\uFFFD";
constexpr std::size_t column_gap = 2;

// Gives this thread C.UTF-8 while it lives.
class Utf8Locale {
 public:
  Utf8Locale() : previous_{::uselocale(utf8())} {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { ::uselocale(previous_); }

 private:
  static locale_t utf8() {
    static locale_t loaded = [] {
      locale_t locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
      if (locale == nullptr) throw_errno("load the locale C.UTF-8");
      return locale;
    }();
    return loaded;
  }

  locale_t previous_;
};

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

// The bidirectional controls are refused because they would reorder the cells that follow.
bool is_shown(wchar_t code) {
  const auto within = [code](wchar_t first, wchar_t last) { return code >= first && code <= last; };
  return within(0x20, 0x10FFFF) && !within(0x7F, 0x9F) && !within(0x2028, 0x202E) && !within(0x2066, 0x2069);
}

// Calls `visit` with the bytes and the width of each character of printable(text).
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  const Utf8Locale locale;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t code{};
    const std::size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
    const bool decoded = length >= 1 && length <= text.size();
    if (decoded && is_shown(code)) {
      const int width = ::wcwidth(code);  // -1 for a character newer than the C library
      visit(text.substr(0, length), width < 0 ? 1 : width);
    } else {
      visit(replacement, 1);
    }
    text.remove_prefix(decoded ? length : 1);
  }
}

void append_row(std::string& lines, const Table::Row& row, const std::vector<Table::Column>& columns,
                const std::vector<std::size_t>& widths, bool colour) {
  // Spaces are written only before text, so that no line ends in them.
  std::size_t spaces = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::size_t padding = widths[i] - display_width(row[i].text);
    if (columns[i].numeric) spaces += padding;
    if (!row[i].text.empty()) {
      lines.append(spaces, ' ').append(painted(row[i].text, row[i].tone, colour));
      spaces = 0;
    }
    spaces += (columns[i].numeric ? 0 : padding) + column_gap;
  }
  lines += '\n';
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string{text};
  std::string shown;
  for_each_character(text, [&](std::string_view character, int) { shown += character; });
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (auto end = text.find_first_of("\t\n"); end != std::string_view::npos;
       end = text.find_first_of("\t\n")) {
    const bool crlf = text.substr(0, end + 1).ends_with("\r\n");
    shown.append(printable(text.substr(0, crlf ? end - 1 : end))).push_back(text[end]);
    text.remove_prefix(end + 1);
  }
  return shown.append(printable(text));
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t columns = 0;
  for_each_character(text, [&](std::string_view, int width) { columns += width; });
  return columns;
}

std::string painted(std::string_view text, Tone tone, bool colour) {
  constexpr std::array codes{"", "\033[1m", "\033[32m", "\033[33m", "\033[31m"};
  if (!colour || tone == Tone::plain) return printable(text);
  return codes.at(static_cast<std::size_t>(tone)) + printable(text) + "\033[0m";
}

std::string aligned(const Table& table, bool colour) {
  Table::Row titles;
  std::vector<std::size_t> widths;
  for (const Table::Column& column : table.columns) {
    titles.push_back({column.title, Tone::strong});
    widths.push_back(display_width(column.title));
  }
  const bool titled = std::ranges::any_of(widths, [](std::size_t width) { return width > 0; });
  for (const Table::Row& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths.at(i) = std::max(widths.at(i), display_width(row[i].text));
  }
  std::string lines;
  if (titled) append_row(lines, titles, table.columns, widths, colour);
  for (const Table::Row& row : table.rows) append_row(lines, row, table.columns, widths, colour);
  return lines;
}

}  // namespace judged
