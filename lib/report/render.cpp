#include "report/render.hpp"

#include "report/csv.hpp"
#include "report/sheets.hpp"

namespace judged::report {
namespace {

std::string as_text(const std::vector<Sheet>& sheets, bool colour) {
  std::string lines;
  for (const Sheet& sheet : sheets) {
    if (!lines.empty()) lines += '\n';
    lines.append(painted(sheet.title, Tone::strong, colour)).append("\n");
    lines += sheet.table.rows.empty() ? "None.\n" : aligned(sheet.table, colour);
  }
  return lines;
}

}  // namespace

std::optional<Format> parse_format(const std::string& name) {
  if (name == "text") return Format::text;
  if (name == "markdown") return Format::markdown;
  if (name == "csv") return Format::csv;
  if (name == "html") return Format::html;
  return {};
}

std::string render(const Report& report, Format format, bool colour) {
  if (format == Format::html) return as_html(report);
  if (format == Format::csv) return as_csv(sheets(report));
  if (format == Format::markdown) return as_markdown(sheets(report));
  return as_text(sheets(report), colour);
}

}  // namespace judged::report
