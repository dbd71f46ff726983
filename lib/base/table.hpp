#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text for a terminal. It is UTF-8 whatever the user's locale.
namespace judged {

// `text` on one line, with U+FFFD for each invalid byte and each character that would steer the terminal.
std::string printable(std::string_view text);
// The same, but it keeps tabs and line ends; CRLF becomes LF.
std::string printable_lines(std::string_view text);

// The columns that printable(text) takes.
std::size_t display_width(std::string_view text);

enum class Tone { plain, strong, good, doubtful, bad };

// printable(text), in its tone if `colour` is set.
std::string painted(std::string_view text, Tone tone, bool colour);

struct Table {
  struct Column {
    std::string title;
    bool numeric{};  // aligned to the right
  };
  struct Cell {
    std::string text;
    Tone tone{};
  };
  using Row = std::vector<Cell>;

  std::vector<Column> columns;
  std::vector<Row> rows;  // none longer than `columns`
};

// A line for each row, below a line of titles if any column has one.
std::string aligned(const Table& table, bool colour);

}  // namespace judged
