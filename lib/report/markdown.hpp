#pragma once

#include "report/sheets.hpp"

namespace judged::report {

// A heading and a table, in GitHub's dialect, for each sheet.
std::string as_markdown(const std::vector<Sheet>& sheets);

}  // namespace judged::report
