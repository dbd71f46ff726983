#pragma once

#include "base/json.hpp"
#include "base/table.hpp"
#include "model/verdict.hpp"

namespace judged::ctl {

// Whether standard output is a terminal that wants colour.
bool colour_wanted();

// "1 run", "2 runs".
std::string counted(std::size_t count, const std::string& noun);

// A member of a reply as text; "" if it is absent.
std::string field(const Json& object, const std::string& key);
// A time to the second, such as "2030-01-02 03:04:05".
std::string time_field(const Json& object, const std::string& key);
// The start of an id, which commands accept for all of it.
std::string id_field(const Json& object, const std::string& key);

// JSON in which no control character is left bare for a terminal to act on.
std::string json_text(const Json& value, int indent = -1);

// Text for people. Whatever is added is shown as text: its control characters never reach the terminal.
class Page {
 public:
  struct Span : Table::Cell {
    Span(std::string words, Tone its_tone = Tone::plain) : Cell{std::move(words), its_tone} {}
    Span(const char* words) : Cell{words} {}
  };
  using Row = std::vector<Span>;

  explicit Page(bool colour = colour_wanted()) : colour_{colour} {}

  void line(const Row& spans);
  // Sets off what follows with an empty line.
  void gap();
  // A line after a gap.
  void paragraph(const Row& spans);
  void heading(const std::string& title) { paragraph({{title, Tone::strong}}); }
  void warning(const std::string& message) { line({{"Warning: ", Tone::doubtful}, message}); }
  // Keeps line ends and tabs.
  void block(std::string_view lines);
  // Without rows it adds nothing; without titles it has no header.
  void table(const std::vector<Table::Column>& columns, const std::vector<Row>& rows);

  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

// In its tone.
Page::Span verdict(Verdict verdict, const std::string& suffix = "");
// The same of a reply's `final_status`, which may also be "pending".
Page::Span final_status(const Json& reply, const std::string& suffix = "");

}  // namespace judged::ctl
