#include "judgectl/cli/page.hpp"

#include <unistd.h>

#include <cstdlib>

#include "model/verdict_tone.hpp"

namespace judged::ctl {

bool colour_wanted() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view{value != nullptr ? value : ""};
  };
  return ::isatty(STDOUT_FILENO) == 1 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string field(const Json& object, const std::string& key) {
  if (!object.contains(key)) return "";
  const Json& value = object.at(key);
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

std::string time_field(const Json& object, const std::string& key) {
  return field(object, key).substr(0, 19).replace(10, 1, " ");
}

std::string id_field(const Json& object, const std::string& key) { return field(object, key).substr(0, 12); }

std::string json_text(const Json& value, int indent) {
  constexpr auto lossy = Json::error_handler_t::replace;
  std::string text = value.dump(indent, ' ', false, lossy);
  // The library leaves controls above ASCII's first 32 bare, unless it escapes all that is not ASCII.
  return printable_lines(text) == text ? text : value.dump(indent, ' ', true, lossy);
}

void Page::line(const Row& spans) {
  for (const Span& span : spans) text_ += painted(span.text, span.tone, colour_);
  text_ += '\n';
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::paragraph(const Row& spans) {
  gap();
  line(spans);
}

void Page::block(std::string_view lines) {
  text_ += printable_lines(lines);
  if (!lines.ends_with('\n')) text_ += '\n';
}

void Page::table(const std::vector<Table::Column>& columns, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  Table whole{columns};
  for (const Row& row : rows) whole.rows.emplace_back(row.begin(), row.end());
  text_ += aligned(whole, colour_);
}

Page::Span verdict(Verdict verdict, const std::string& suffix) {
  return {name_of(verdict) + suffix, verdict_tone(verdict)};
}

Page::Span final_status(const Json& reply, const std::string& suffix) {
  const auto known = parse_verdict(field(reply, "final_status"));
  return known ? verdict(*known, suffix) : field(reply, "final_status") + suffix;
}

}  // namespace judged::ctl
