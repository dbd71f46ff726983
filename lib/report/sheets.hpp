#pragma once

#include <string>
#include <vector>

#include "base/table.hpp"

// The report as titled tables of text, which the text, Markdown and CSV formats only lay out.
namespace judged::report {

struct Report;

struct Sheet {
  std::string title;
  Table table;  // a numeric column holds only figures; any other may hold anything that was in a log
};

// The eight sections, then the lists.
std::vector<Sheet> sheets(const Report& report);

// Pending results, machine failures and the like: those that have any rows.
std::vector<Sheet> list_sheets(const Report& report);

// A heading and a table, in GitHub's dialect, for each sheet.
std::string as_markdown(const std::vector<Sheet>& sheets);

}  // namespace judged::report
