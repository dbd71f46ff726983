#include "report/csv.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace judged::report {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t longest_plain_integer = 11;  // Excel shows a longer one as 1.2E+11

bool starts_formula(std::string_view text) {
  constexpr std::array<std::string_view, 8> signs{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \"")));
  return std::ranges::any_of(signs, [text](std::string_view sign) { return text.starts_with(sign); });
}

// Such as 007, 3.10, 1-2 or 12e3, which Excel would rewrite as a number or a date.
bool resembles_number(std::string_view text) {
  if (text.find_first_not_of(decimal_digits) == std::string_view::npos)
    return text.size() > longest_plain_integer || (text.size() > 1 && text.front() == '0');
  return text.find_first_of(decimal_digits) <= 1 && text.front() != 'e' && text.front() != 'E' &&
         text.find_first_not_of("0123456789 .,:/+-%()$eE") == std::string_view::npos;
}

void append_text(std::string& lines, std::string_view text) {
  const std::string shown = printable(text);
  if (shown.empty()) return;
  lines += starts_formula(shown) || resembles_number(shown) ? "\"'" : "\"";
  for (std::size_t i = 0; i < shown.size(); ++i) {
    lines += shown[i];
    if (shown[i] == '"') lines += '"';
    // Where the list separator is a semicolon, Excel starts a cell here despite the quotes.
    if (shown[i] == ';' && starts_formula(std::string_view{shown}.substr(i + 1))) lines += '\'';
  }
  lines += '"';
}

void append_row(std::string& lines, const Table::Row& row, const std::vector<Table::Column>& columns) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i > 0) lines += ',';
    if (columns[i].numeric) {
      lines += row[i].text;
    } else {
      append_text(lines, row[i].text);
    }
  }
  lines += "\r\n";
}

void append_rows(std::string& lines, const Table& table) {
  Table::Row titles;
  for (const Table::Column& column : table.columns) titles.push_back({column.title});
  append_row(lines, titles, std::vector<Table::Column>(titles.size()));  // a title may be anyone's text
  for (const Table::Row& row : table.rows) append_row(lines, row, table.columns);
}

}  // namespace

std::string as_csv(const std::vector<Sheet>& sheets) {
  std::string lines{byte_order_mark};
  for (const Sheet& sheet : sheets) {
    if (&sheet != sheets.data()) lines += "\r\n";
    append_text(lines, sheet.title);
    append_rows(lines += "\r\n", sheet.table);
  }
  return lines;
}

std::string as_csv(const Table& table) {
  std::string lines{byte_order_mark};
  append_rows(lines, table);
  return lines;
}

}  // namespace judged::report
