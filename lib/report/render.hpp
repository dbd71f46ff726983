#pragma once

#include <optional>
#include <string>

namespace judged::report {

struct Report;

enum class Format { text, markdown, csv, html };

std::optional<Format> parse_format(const std::string& name);

// `colour` applies to text only.
std::string render(const Report& report, Format format, bool colour = false);

std::string as_html(const Report& report);
// Puts sources and transcripts, as page/data.js reads them, into such a page.
void add_texts(std::string& html, const std::string& json);
// The files in report/page as one document, with {{data}} where the report goes. The build defines it.
std::string_view page_template();

}  // namespace judged::report
