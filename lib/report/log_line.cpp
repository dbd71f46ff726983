#include "report/log_line.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/json_syntax.hpp"
#include "base/raw_json.hpp"

namespace judged::report {
namespace {

using namespace std::string_view_literals;

constexpr std::array<std::pair<std::string_view, std::string LogLine::*>, 11> text_fields{{
    {"model_name", &LogLine::model},
    {"mode", &LogLine::mode},
    {"tool", &LogLine::tool},
    {"problem_id", &LogLine::problem},
    {"args_digest", &LogLine::args_digest},
    {"submission_id", &LogLine::submission_id},
    {"verdict", &LogLine::verdict},
    {"first_error_type", &LogLine::first_error_type},
    {"lang", &LogLine::lang},
    {"runtime_version", &LogLine::runtime_version},
    {"end_state", &LogLine::end_state},
}};

std::optional<double> quoted_number(std::string_view text) {
  double value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return {};
  return value;
}

// Fills a LogLine as the parser goes, which is several times faster than building a tree.
class FieldReader final : public JsonListener {
 public:
  explicit FieldReader(LogLine& line) : line_{line} {}

  void open(char bracket) override {
    in_list_ = bracket == '[';
    if (in_list_ && depth_ == 0) throw BadJson{"it is not an object"};
    ++depth_;
  }

  void close() override {
    in_list_ = false;
    --depth_;
  }

  void key(std::string_view quoted) override {
    (depth_ == 1 ? field_ : inner_key_) = raw_json::unquoted(quoted);
  }

  void scalar(std::string_view written) override {
    if (written.starts_with('"')) return string(raw_json::unquoted(written));
    const Json value = json_scalar(written);
    if (value.is_boolean()) boolean(value.get<bool>());
    if (value.is_number()) number(value.get<double>());
  }

 private:
  void boolean(bool value) {
    if (depth_ != 1) return;
    if (field_ == "refused"sv) line_.refused = value;
    if (field_ == "pending"sv) line_.pending = value;
    if (field_ == "machine_failure"sv) line_.machine_failure = value;
  }

  void string(const std::string& value) {
    // A score that a script has put in quotes would otherwise count as 0, unnoticed.
    if (const auto quoted = quoted_number(value)) number(*quoted);
    if (field_ == "test_summary"sv) {
      line_.test_summary.add_text(value);
    } else if (field_ == "other_files"sv) {
      line_.has_other_files = true;
    } else if (depth_ == 1) {
      set_text(value);
    } else if (field_ == "args_digest"sv && inner_key_ == "submission_id"sv) {
      line_.args_digest = value;
    }
  }

  void set_text(const std::string& value) {
    if (field_ == "ts"sv) line_.time = parse_timestamp(value);
    for (const auto& [name, member] : text_fields) {
      if (field_ == name) line_.*member = value;
    }
  }

  void number(double value) {
    if (field_ == "test_summary"sv) {
      // A status has either a count or a list of point numbers.
      if (depth_ > 1) line_.test_summary.add(inner_key_, in_list_ ? 1 : value);
    } else if (field_ == "ie_points"sv) {
      line_.has_ie_points |= in_list_ || value > 0;
    } else if (depth_ == 1) {
      if (field_ == "format"sv) line_.written_by_judged = true;
      if (field_ == "score"sv) line_.score = value;
      if (field_ == "total_score"sv) line_.total_score = value;
      if (field_ == "submit_count"sv) line_.submit_count = value;
    }
  }

  LogLine& line_;
  std::string field_;
  std::string inner_key_;
  std::size_t depth_{};
  bool in_list_{};
};

}  // namespace

std::optional<LogLine> parse_log_line(std::string_view text) try {
  LogLine line;
  FieldReader reader{line};
  scan_json(text, {}, reader);
  if (line.tool.empty()) return {};
  return line;
} catch (const BadJson&) {
  return {};
}

}  // namespace judged::report
