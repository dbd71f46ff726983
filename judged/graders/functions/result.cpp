#include "judged/graders/functions/result.hpp"

#include <charconv>
#include <cmath>

#include "base/raw_json.hpp"
#include "base/text.hpp"

namespace judged::functions {
namespace {

constexpr int lines_after_marker = 8;
constexpr int max_hundredths = 10'000;

std::optional<PrintedResult> parse_result(std::string_view line) {
  try {
    auto members = raw_json::members_among(line, {"score", "status", "details"});
    if (!members.contains("score")) return std::nullopt;
    const std::string_view text = members["score"];
    double score = -1;
    if (std::from_chars(text.begin(), text.end(), score).ptr != text.end() || score != std::floor(score) ||
        score < 0 || score > max_hundredths) {
      return PrintedResult{.fault = "The evaluator's score is " + in_quotes(text) +
                                    ". Print hundredths of a point: a whole number from 0 to 10000."};
    }
    PrintedResult result{.hundredths = static_cast<int>(score)};
    if (members["status"].starts_with('"')) result.status = head(raw_json::unquoted(members["status"]), 100);
    if (members["details"].starts_with('{')) result.details = members["details"];
    return result;
  } catch (const raw_json::Malformed&) {
    return std::nullopt;
  }
}

}  // namespace

void ResultFinder::Search::hear(std::string_view line, bool is_marker) {
  if (is_marker) {
    ++markers;
    lines_left = lines_after_marker;
  } else if (!result && lines_left > 0 && !line.empty()) {
    --lines_left;
    result = parse_result(line);
  }
}

void ResultFinder::hear_evaluator(std::string_view line) {
  line = trim(line);
  // What was printed before it may have lacked its line end.
  secret_.hear(line, line.ends_with(marker_));
  plain_.hear(line, line.ends_with(plain_marker));
}

void ResultFinder::hear_solution(std::string_view line) {
  if (!accepts_plain_ || solution_said_marker_) return;
  try {
    solution_said_marker_ =
        raw_json::unquoted('"' + std::string{line} + '"').find(plain_marker) != std::string::npos;
  } catch (const raw_json::Malformed&) {
    // The evaluator cannot read it either.
  }
}

std::optional<PrintedResult> ResultFinder::result(bool ended_cleanly) const {
  if (secret_.result || !plain_.result) return secret_.result;
  // An evaluator that ends well has printed a marker. If there is only one, that is its own.
  if (accepts_plain_ && ended_cleanly && plain_.markers == 1 && !solution_said_marker_) return plain_.result;
  if (!accepts_plain_ && secret_.markers > 0) return std::nullopt;
  return PrintedResult{.fault =
                           "The only result that was printed may be the solution's text, so it does not "
                           "count. An evaluator's own counts if ---RESULT--- stands whole in its source.",
                       .doubtful = true};
}

std::optional<Verdict> status_named(std::string_view printed) {
  static const std::map<std::string_view, Verdict> statuses{{"Accepted", Verdict::AC},
                                                            {"WrongAnswer", Verdict::WA},
                                                            {"PresentationError", Verdict::PE},
                                                            {"TimeLimitExceeded", Verdict::TLE},
                                                            {"MemoryLimitExceeded", Verdict::MLE},
                                                            {"OutputLimitExceeded", Verdict::OLE},
                                                            {"RuntimeError", Verdict::RE},
                                                            {"SystemError", Verdict::IE},
                                                            {"error", Verdict::IE}};
  const auto found = statuses.find(printed);
  return found == statuses.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace judged::functions
