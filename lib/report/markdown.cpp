// The report in Markdown.
#include <cctype>

#include "base/text.hpp"
#include "report/sheets.hpp"

namespace judged::report {
namespace {

bool is_markup(std::string_view text, std::size_t at) {
  const auto in_word = [text](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  switch (text[at]) {
    case '_':
      return at == 0 || !in_word(at - 1) || !in_word(at + 1);
    // These two would complete a bare link.
    case ':':
      return text.substr(at).starts_with("://");
    case '.':
      return at >= 3 && lower_case(text.substr(at - 3, 3)) == "www";
    default:
      return std::string_view{"\\`*[]<>|&~$@"}.find(text[at]) != std::string_view::npos;
  }
}

void append_cell(std::string& lines, std::string_view text) {
  const std::string shown = printable(text);
  lines += "| ";
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (is_markup(shown, i)) lines += '\\';
    lines += shown[i];
  }
  lines += ' ';
}

void append_table(std::string& lines, const Table& table) {
  for (const Table::Column& column : table.columns) append_cell(lines, column.title);
  lines += "|\n";
  for (const Table::Column& column : table.columns) lines += column.numeric ? "|--:" : "|---";
  lines += "|\n";
  for (const Table::Row& row : table.rows) {
    for (const Table::Cell& cell : row) append_cell(lines, cell.text);
    lines += "|\n";
  }
}

}  // namespace

std::string as_markdown(const std::vector<Sheet>& sheets) {
  std::string lines{"# Evaluation report\n"};
  for (const Sheet& sheet : sheets) {
    lines.append("\n## ").append(sheet.title).append("\n\n");
    if (sheet.table.rows.empty()) {
      lines += "None.\n";
    } else {
      append_table(lines, sheet.table);
    }
  }
  return lines;
}

}  // namespace judged::report
