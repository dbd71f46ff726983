#pragma once

#include <optional>
#include <string>

namespace judged::report {

struct Report;

enum class Format { text, markdown, csv, html };

std::optional<Format> parse_format(const std::string& name);

// `colour` applies to text only.
std::string render(const Report& report, Format format, bool colour = false);

}  // namespace judged::report
