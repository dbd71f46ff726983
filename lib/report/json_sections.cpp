#include "report/json_sections.hpp"

#include <cmath>

namespace judged::report {
namespace {

// One run on one problem: a table of its own, so that no row grows with the bank.
struct RunResult {
  const RunSummary* run;
  const ProblemResult* result;
};

double rounded(double value) { return std::round(value * 1e4) / 1e4; }

Json text_or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

Json with(Json row, const Entrant& entrant) {
  row["model"] = entrant.model;
  row["mode"] = entrant.mode;
  return row;
}

Json with(Json row, const Scores& scores) {
  row["problems_attempted"] = scores.problems_attempted;
  row["ac_rate"] = rounded(scores.ac_rate);
  row["first_ac_rate"] = rounded(scores.first_ac_rate);
  row["mean_score"] = rounded(scores.mean_score);
  return row;
}

Json with(Json row, const Spending& spending) {
  const auto amount = [](const std::optional<double>& value) { return value ? tidy_number(*value) : Json{}; };
  row["prompt_tokens"] = amount(spending.prompt_tokens);
  row["completion_tokens"] = amount(spending.completion_tokens);
  row["cost"] = amount(spending.cost);
  return row;
}

Json json_row(const Comparison& row) {
  return {{"mode", row.first.mode},
          {"model_a", row.first.model},
          {"model_b", row.second.model},
          {"problems", row.problems},
          {"difference", rounded(row.difference)},
          {"difference_ci95", or_null(row.interval)},
          {"beyond_noise", row.is_beyond_noise()},
          {"score_difference", rounded(row.score_difference)},
          {"score_difference_ci95", or_null(row.score_interval)},
          {"wins", row.wins},
          {"losses", row.losses}};
}

Json json_row(const ProblemCalls& row) {
  return {{"problem_id", row.problem},
          {"count", row.calls},
          {"runs", row.runs},
          {"most_in_a_run", row.most_in_a_run}};
}

Json json_row(const FinalResults& row) {
  return with({{"problem_id", row.problem},
               {"runs", row.runs},
               {"ac_rate", rounded(row.ac_rate)},
               {"mean_score", rounded(row.mean_score)},
               {"total_score", rounded(row.total_score)},
               {"statuses", row.statuses}},
              row.entrant);
}

Json json_row(const StatusCount& row) {
  return {{"status", row.status}, {"submissions", row.submissions}, {"final_results", row.final_results}};
}

Json json_row(const EntrantSummary& row) {
  Json json{{"runs", row.runs},
            {"problems", row.problems},
            {"ac_rate_ci95", or_null(row.ac_rate_interval)},
            {"mean_score_ci95", or_null(row.mean_score_interval)},
            {"untried", row.untried},
            {"interrupted", row.interrupted},
            {"pass_at_k", Json::object()},
            {"after_attempts", Json::array()}};
  for (const auto& [k, rate] : row.pass_at_k) json["pass_at_k"][std::to_string(k)] = rounded(rate);
  for (const auto& [attempts, ac_rate, mean_score] : row.after_attempts)
    json["after_attempts"].push_back(
        {{"attempts", attempts}, {"ac_rate", rounded(ac_rate)}, {"mean_score", rounded(mean_score)}});
  return with(with(with(std::move(json), row.entrant), row.scores), row.spending);
}

Json json_row(const RunSummary& row) {
  Json json{{"run_id", row.run},
            {"scored", row.scored},
            {"first_call", or_null(row.first_call)},
            {"last_call", or_null(row.last_call)},
            {"submissions", row.submissions},
            {"run_tests", row.run_tests},
            {"declared", row.declared},
            {"problems", row.problems},
            {"untried", row.untried}};
  return with(with(with(std::move(json), row.entrant), row.scores), row.spending);
}

Json json_row(const RunResult& row) {
  const ProblemResult& result = *row.result;
  const auto& counted = result.final_result;
  return {{"run_id", row.run->run},
          {"problem_id", result.problem},
          {"submissions", result.submissions},
          {"run_tests", result.run_tests},
          {"submission_id", text_or_null(result.submission_id)},
          {"final_status", counted ? Json(counted->status()) : Json{}},
          {"score", counted ? Json(rounded(counted->score)) : Json{}},
          {"first_ac", result.first_accepted},
          {"rejudged", result.rejudged},
          {"found_other_files", result.found_other_files},
          {"ending", text_or_null(result.ending)}};
}

Json json_row(const SolveTime& row) {
  return with({{"run_id", row.run},
               {"problem_id", row.problem},
               {"seconds", row.elapsed.count()},
               {"final_status", row.final_status}},
              row.entrant);
}

Json json_row(const ListedSubmission& row) {
  return {{"run_id", row.run},
          {"problem_id", row.problem},
          {"submission_id", text_or_null(row.submission_id)},
          {"ts", or_null(row.time)}};
}

Json json_row(const CompilerVersion& row) {
  return {{"lang", row.lang}, {"version", row.version}, {"results", row.results}};
}

Json json_row(const LogDamage& row) {
  return {{"run_id", row.run},
          {"unreadable_lines", row.unreadable_lines},
          {"first_unreadable_line", row.unreadable_lines > 0 ? Json(row.first_unreadable_line) : Json{}},
          {"error", text_or_null(row.error)}};
}

template <class Row>
JsonSection section(const char* name, const std::vector<Row>& rows) {
  return {name, rows.size(), [&rows](std::size_t index) { return json_row(rows[index]); }};
}

JsonSection run_results(const Report& report) {
  std::vector<RunResult> rows;
  for (const RunSummary& run : report.runs) {
    for (const ProblemResult& result : run.results) rows.push_back({&run, &result});
  }
  return {"run_results", rows.size(), [rows](std::size_t index) { return json_row(rows[index]); }};
}

}  // namespace

Json or_null(const std::optional<Time>& time) { return time ? Json(format_timestamp(*time)) : Json{}; }

Json or_null(const std::optional<Interval>& interval) {
  return interval ? Json::array({rounded(interval->low), rounded(interval->high)}) : Json{};
}

std::vector<JsonSection> json_sections(const Report& report) {
  return {section("summary", report.summary),
          section("submissions_per_problem", report.submissions_per_problem),
          section("final_results", report.final_results),
          section("final_status_counts", report.final_status_counts),
          section("first_error_type_counts", report.first_error_type_counts),
          section("run_tests_per_problem", report.run_tests_per_problem),
          section("runs", report.runs),
          run_results(report),
          section("solve_times", report.solve_times),
          section("comparisons", report.comparisons),
          section("interruptions", report.interruptions),
          section("undeclared_work", report.undeclared_work),
          section("pending", report.pending),
          section("machine_failures", report.machine_failures),
          section("not_rejudged", report.not_rejudged),
          section("compiler_versions", report.compiler_versions),
          section("damaged_logs", report.damaged_logs)};
}

Json json_totals(const Report& report) {
  std::size_t submissions = 0;
  std::size_t run_tests = 0;
  std::size_t unreadable_lines = 0;
  for (const RunSummary& run : report.runs) {
    submissions += run.submissions;
    run_tests += run.run_tests;
  }
  for (const LogDamage& damage : report.damaged_logs) unreadable_lines += damage.unreadable_lines;
  return {{"runs", report.runs.size()},
          {"problems", report.problems.size()},
          {"submissions", submissions},
          {"run_tests", run_tests},
          {"unreadable_lines", unreadable_lines}};
}

}  // namespace judged::report
