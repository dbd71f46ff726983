#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/test_summary.hpp"
#include "report/timestamp.hpp"

namespace judged::report {

// The fields of a log line that reports use. One that is missing, null or of another type stays empty.
struct LogLine {
  std::optional<double> format;  // judge0-mcp's lines have none
  std::optional<Time> time;
  std::string model;
  std::string mode;
  std::string tool;
  std::string problem;
  std::string args_digest;
  std::string submission_id;
  std::optional<Verdict> verdict;
  std::string remark;  // in lower case: what stands in a verdict's place, such as "pending" or "error: …"
  std::string first_error_type;
  std::string lang;
  std::string runtime_version;
  std::string end_state;
  std::string failed_points;
  std::string ending;  // of a conversation
  std::vector<std::string> declared;
  std::optional<double> prompt_tokens;
  std::optional<double> completion_tokens;
  std::optional<double> cost;
  std::optional<double> score;
  std::optional<double> total_score;
  std::optional<double> submit_count;
  TestSummary test_summary;
  std::optional<bool> refused;
  std::optional<bool> pending;
  std::optional<bool> machine_failure;
  std::optional<bool> with_statement;
  bool has_ie_points{};
  bool has_other_files{};

  bool written_by_judged() const { return format.has_value(); }
  bool has_verdict_or_remark() const { return verdict || !remark.empty(); }
};

// Nothing unless `text` is a JSON object that names a tool.
std::optional<LogLine> parse_log_line(std::string_view text);

}  // namespace judged::report
