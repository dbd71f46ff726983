#include "report/log_line.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <variant>

#include "base/json_syntax.hpp"
#include "base/raw_json.hpp"
#include "base/text.hpp"

namespace judged::report {
namespace {

using namespace std::string_view_literals;

struct LoggedField {
  std::string_view key;
  std::variant<std::string LogLine::*, std::optional<double> LogLine::*, std::optional<bool> LogLine::*,
               std::optional<Time> LogLine::*>
      member;
};

constexpr auto logged_fields = std::to_array<LoggedField>({
    {"format", &LogLine::format},
    {"ts", &LogLine::time},
    {"model_name", &LogLine::model},
    {"mode", &LogLine::mode},
    {"tool", &LogLine::tool},
    {"problem_id", &LogLine::problem},
    {"args_digest", &LogLine::args_digest},
    {"submission_id", &LogLine::submission_id},
    {"verdict", &LogLine::remark},
    {"first_error_type", &LogLine::first_error_type},
    {"lang", &LogLine::lang},
    {"runtime_version", &LogLine::runtime_version},
    {"end_state", &LogLine::end_state},
    {"score", &LogLine::score},
    {"total_score", &LogLine::total_score},
    {"submit_count", &LogLine::submit_count},
    {"refused", &LogLine::refused},
    {"pending", &LogLine::pending},
    {"machine_failure", &LogLine::machine_failure},
    {"failed_points", &LogLine::failed_points},
    {"statement", &LogLine::with_statement},
    {"ending", &LogLine::ending},
    {"prompt_tokens", &LogLine::prompt_tokens},
    {"completion_tokens", &LogLine::completion_tokens},
    {"cost", &LogLine::cost},
});

bool is_text(std::string_view written) { return written.starts_with('"'); }
std::string_view within_quotes(std::string_view written) { return written.substr(1, written.size() - 2); }

// Each leaves `field` alone if the JSON that is `written` is of another type.
void read_into(std::string& field, std::string_view written) {
  if (is_text(written)) field = raw_json::unquoted(written);
}

void read_into(std::optional<Time>& field, std::string_view written) {
  if (is_text(written)) field = parse_timestamp(raw_json::unquoted(written));
}

void read_into(std::optional<bool>& field, std::string_view written) {
  if (written == "true"sv || written == "false"sv) field = written == "true"sv;
}

void read_into(std::optional<double>& field, std::string_view written) {
  // A score that a script has put in quotes would otherwise count as 0, unnoticed.
  if (is_text(written)) written = within_quotes(written);
  double value{};
  const auto [end, error] = std::from_chars(written.begin(), written.end(), value);
  if (error == std::errc{} && end == written.end() && std::isfinite(value)) field = value;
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

  void key(std::string_view quoted) override { (depth_ == 1 ? field_ : inner_key_) = within_quotes(quoted); }

  void scalar(std::string_view written) override {
    std::optional<double> number;
    if (field_ == "test_summary"sv) {
      // A status has either a count or a list of point numbers.
      read_into(number, written);
      if (number && depth_ > 1) line_.test_summary.add(inner_key_, in_list_ ? 1 : *number);
      if (is_text(written)) line_.test_summary.add_text(raw_json::unquoted(written));
    } else if (field_ == "ie_points"sv) {
      read_into(number, written);
      line_.has_ie_points |= number && (in_list_ || number > 0);
    } else if (field_ == "problem_ids"sv) {
      if (is_text(written)) line_.declared.push_back(raw_json::unquoted(written));
    } else if (field_ == "other_files"sv) {
      line_.has_other_files |= is_text(written);
    } else if (depth_ == 1 || (field_ == "args_digest"sv && inner_key_ == "submission_id"sv)) {
      const auto* known = std::ranges::find(logged_fields, field_, &LoggedField::key);
      if (known != logged_fields.end())
        std::visit([&](auto member) { read_into(line_.*member, written); }, known->member);
    }
  }

 private:
  LogLine& line_;
  std::string_view field_;
  std::string_view inner_key_;
  std::size_t depth_{};
  bool in_list_{};
};

}  // namespace

std::optional<LogLine> parse_log_line(std::string_view text) try {
  LogLine line;
  FieldReader reader{line};
  scan_json(text, {}, reader);
  if (line.tool.empty()) return {};
  line.verdict = judged_verdict(line.remark);
  line.remark = line.verdict ? "" : lower_case(line.remark);
  return line;
} catch (const BadJson&) {
  return {};
}

}  // namespace judged::report
