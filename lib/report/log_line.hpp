#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report/test_summary.hpp"
#include "report/timestamp.hpp"

namespace judged::report {

// The fields of a log line that reports use. One that is missing, null or of another type stays empty.
struct LogLine {
  bool written_by_judged{};  // it has `format`, which judge0-mcp's lines lack
  std::optional<Time> time;
  std::string model;
  std::string mode;
  std::string tool;
  std::string problem;
  std::string args_digest;
  std::string submission_id;
  std::string verdict;
  std::string first_error_type;
  std::string lang;
  std::string runtime_version;
  std::string end_state;
  std::optional<double> score;
  std::optional<double> total_score;
  std::optional<double> submit_count;
  TestSummary test_summary;
  bool refused{};
  bool pending{};
  std::optional<bool> machine_failure;
  bool has_ie_points{};
  bool has_other_files{};
};

// Nothing unless `text` is a JSON object that names a tool.
std::optional<LogLine> parse_log_line(std::string_view text);

}  // namespace judged::report
