#pragma once

#include "judgectl/cli/arguments.hpp"
#include "report/tables.hpp"

namespace judged::ctl {

struct ReportOrder {
  report::Filter filter;
  Words formats;
  bool with_json{};
  std::optional<std::string> log_folder;  // to read instead of asking judged
  // For the page:
  bool with_sources{};
  std::optional<std::string> transcripts_folder;
};

struct Rendered {
  Json report;
  std::map<std::string, std::string> by_format;
};

Rendered render_report(const Arguments& arguments, const ReportOrder& order);

}  // namespace judged::ctl
