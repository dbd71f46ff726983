#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "report/tables.hpp"

namespace judged::report {

// A table of the report. Rows are made on demand, since a summary needs few of them.
struct JsonSection {
  std::string name;
  std::size_t rows{};
  std::function<Json(std::size_t)> row;
};

// Every table, the summary by model first. They refer to `report`.
std::vector<JsonSection> json_sections(const Report& report);

Json json_totals(const Report& report);

Json or_null(const std::optional<Time>& time);
Json or_null(const std::optional<Interval>& interval);

}  // namespace judged::report
