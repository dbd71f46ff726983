#pragma once

#include "report/sheets.hpp"

namespace judged::report {

// For Excel: each sheet under its title, with an empty line between them.
std::string as_csv(const std::vector<Sheet>& sheets);
// The same for one table, with no title.
std::string as_csv(const Table& table);

}  // namespace judged::report
