#include "report/sheets.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "model/verdict_tone.hpp"
#include "report/tables.hpp"

namespace judged::report {
namespace {

using Cell = Table::Cell;
using Column = Table::Column;
using Row = Table::Row;

Column figure(const char* title) { return {title, true}; }

Cell count(std::size_t value) { return {std::to_string(value)}; }
Cell decimal(double value) { return {fmt::format("{:.1f}", std::round(value * 10) / 10)}; }
Cell points(double value) { return {fmt::format("{:.2f}", std::round(value * 100) / 100)}; }
Cell percent(double rate) { return {decimal(rate * 100).text + '%'}; }
Cell verdict(const std::string& status) { return {status, verdict_tone(parse_verdict(status))}; }
Cell moment(const std::optional<Time>& time) { return {time ? format_timestamp(*time) : ""}; }

Row row_of(const ProblemCalls& row) {
  return {{row.problem}, count(row.calls), count(row.runs), count(row.most_in_a_run)};
}

Cell statuses(const std::map<std::string, std::size_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, runs] : counts)
    parts.push_back(runs == 1 ? status : fmt::format("{} ×{}", status, runs));
  return {join(parts), counts.size() == 1 ? verdict_tone(parse_verdict(counts.begin()->first)) : Tone::plain};
}

Row row_of(const FinalResults& row) {
  return {{row.problem},        {row.entrant.model},    {row.entrant.mode},      count(row.runs),
          percent(row.ac_rate), points(row.mean_score), points(row.total_score), statuses(row.statuses)};
}

Row row_of(const StatusCount& row) {
  return {verdict(row.status), count(row.submissions), count(row.final_results)};
}

Row row_of(const EntrantSummary& row) {
  const auto& rate = row.ac_rate_interval;
  const auto& score = row.mean_score_interval;
  return {{row.entrant.model, Tone::strong},
          {row.entrant.mode},
          count(row.runs),
          count(row.problems),
          count(row.scores.problems_attempted),
          percent(row.scores.ac_rate),
          rate ? percent(rate->low) : Cell{},
          rate ? percent(rate->high) : Cell{},
          percent(row.scores.first_ac_rate),
          points(row.scores.mean_score),
          score ? points(score->low) : Cell{},
          score ? points(score->high) : Cell{}};
}

Cell in_points(double rate) { return {fmt::format("{:.1f}", std::round(rate * 1000) / 10 + 0.0)}; }

Row row_of(const Comparison& row) {
  return {{row.first.mode},
          {row.first.model, Tone::strong},
          {row.second.model},
          count(row.problems),
          in_points(row.difference),
          row.interval ? in_points(row.interval->low) : Cell{},
          row.interval ? in_points(row.interval->high) : Cell{},
          count(row.wins),
          count(row.losses),
          row.is_beyond_noise() ? Cell{"yes", Tone::good} : Cell{"no"}};
}

Row row_of(const RunSummary& row) {
  return {{row.run},
          {row.entrant.model},
          {row.entrant.mode},
          count(row.scores.problems_attempted),
          row.scored ? percent(row.scores.ac_rate) : Cell{},
          row.scored ? percent(row.scores.first_ac_rate) : Cell{},
          row.scored ? points(row.scores.mean_score) : Cell{},
          count(row.submissions),
          count(row.run_tests),
          moment(row.first_call),
          moment(row.last_call)};
}

Row row_of(const SolveTime& row) {
  return {{row.run},     {row.entrant.model},          {row.entrant.mode},
          {row.problem}, decimal(row.elapsed.count()), verdict(row.final_status)};
}

Row row_of(const ListedSubmission& row) {
  return {{row.run}, {row.problem}, {row.submission_id}, moment(row.time)};
}

Row row_of(const CompilerVersion& row) { return {{row.lang}, {row.version}, count(row.results)}; }

Row row_of(const LogDamage& row) {
  return {{row.run},
          count(row.unreadable_lines),
          row.unreadable_lines > 0 ? count(row.first_unreadable_line) : Cell{},
          {row.error}};
}

template <class Record>
Sheet sheet(const char* title, std::vector<Column> columns, const std::vector<Record>& records) {
  Sheet made{title, {std::move(columns), {}}};
  made.table.rows.reserve(records.size());
  for (const Record& record : records) made.table.rows.push_back(row_of(record));
  return made;
}

Cell notes(const ProblemResult& result) {
  std::vector<std::string> words;
  if (result.first_accepted) words.emplace_back("first AC");
  if (result.rejudged) words.emplace_back("re-judged");
  if (result.found_other_files) words.emplace_back("found other files");
  return {join(words)};
}

Sheet sheet_of_runs(const Report& report) {
  Sheet made{"[7] Each run, by problem"};
  made.table.columns = {{"Run"},         {"Problem"},           {"Status"},
                        figure("Score"), figure("Submissions"), figure("run_test"),
                        {"Notes"}};
  for (const RunSummary& run : report.runs) {
    for (const ProblemResult& result : run.results) {
      const auto& counted = result.final_result;
      made.table.rows.push_back({{run.run},
                                 {result.problem},
                                 counted ? verdict(counted->status()) : Cell{},
                                 counted ? points(counted->score) : Cell{},
                                 count(result.submissions),
                                 count(result.run_tests),
                                 notes(result)});
    }
  }
  return made;
}

// Each says something only of some evaluations, and is otherwise left out.
std::vector<Sheet> further_sheets(const Report& report) {
  const auto by_entrant = [](const char* title, std::vector<Column> columns) {
    columns.insert(columns.begin(), {{"Model"}, {"Mode"}});
    return Sheet{title, {std::move(columns), {}}};
  };
  Sheet untried = by_entrant("Problems without a submission, over all runs",
                             {figure("Untried, scored as 0"), figure("Interrupted, left out")});
  Sheet repeats = by_entrant("pass@k over repeated runs", {figure("k"), figure("pass@k")});
  Sheet attempts =
      by_entrant("Score after each attempt", {figure("Attempts"), figure("AC rate"), figure("Mean score")});
  Sheet spending =
      by_entrant("Tokens and cost", {figure("Prompt tokens"), figure("Completion tokens"), figure("Cost")});
  for (const EntrantSummary& row : report.summary) {
    const auto add = [&](Sheet& sheet, Row cells) {
      cells.insert(cells.begin(), {{row.entrant.model}, {row.entrant.mode}});
      sheet.table.rows.push_back(std::move(cells));
    };
    if (row.untried + row.interrupted > 0) add(untried, {count(row.untried), count(row.interrupted)});
    for (const auto& [k, rate] : row.pass_at_k) {
      if (row.pass_at_k.size() > 1) add(repeats, {count(k), percent(rate)});
    }
    for (const AfterAttempts& after : row.after_attempts) {
      if (row.after_attempts.size() > 1)
        add(attempts, {count(after.attempts), percent(after.ac_rate), points(after.mean_score)});
    }
    const auto amount = [](const std::optional<double>& value, int digits) {
      return Cell{value ? fmt::format("{:.{}f}", *value, digits) : ""};
    };
    const auto& [prompt, completion, cost] = row.spending;
    if (prompt || completion) add(spending, {amount(prompt, 0), amount(completion, 0), amount(cost, 4)});
  }
  std::vector<Sheet> all{sheet("Comparisons of AC rate in points, with paired 95% intervals",
                               {{"Mode"},
                                {"Model"},
                                {"Against"},
                                figure("Problems"),
                                figure("Lead"),
                                figure("Low"),
                                figure("High"),
                                figure("Wins"),
                                figure("Losses"),
                                {"Beyond noise"}},
                               report.comparisons),
                         untried, repeats, attempts, spending};
  std::erase_if(all, [](const Sheet& each) { return each.table.rows.empty(); });
  return all;
}

}  // namespace

std::vector<Sheet> sheets(const Report& report) {
  const auto calls = [](const char* title) {
    return std::vector<Column>{{"Problem"}, figure(title), figure("Runs"), figure("Most in a run")};
  };
  const std::vector<Column> by_status{{"Status"}, figure("Submissions"), figure("Final results")};
  std::vector<Sheet> all;
  all.push_back(sheet("[1] Submissions per problem", calls("Submissions"), report.submissions_per_problem));
  all.push_back(sheet("[2] Final result per problem, by model and mode",
                      {{"Problem"},
                       {"Model"},
                       {"Mode"},
                       figure("Runs"),
                       figure("AC rate"),
                       figure("Mean score"),
                       figure("Out of"),
                       {"Statuses"}},
                      report.final_results));
  all.push_back(sheet("[3] final_status counts", by_status, report.final_status_counts));
  all.push_back(sheet("[4] first_error_type counts", by_status, report.first_error_type_counts));
  all.push_back(sheet("[5] run_test calls per problem", calls("Calls"), report.run_tests_per_problem));
  all.push_back(sheet("[6] Summary by model and mode, with 95% confidence intervals",
                      {{"Model"},
                       {"Mode"},
                       figure("Runs"),
                       figure("Problems"),
                       figure("Attempted"),
                       figure("AC rate"),
                       figure("AC low"),
                       figure("AC high"),
                       figure("First AC"),
                       figure("Mean score"),
                       figure("Score low"),
                       figure("Score high")},
                      report.summary));
  all.push_back(sheet("[7] Each run",
                      {{"Run"},
                       {"Model"},
                       {"Mode"},
                       figure("Attempted"),
                       figure("AC rate"),
                       figure("First AC"),
                       figure("Mean score"),
                       figure("Submissions"),
                       figure("run_test"),
                       {"First call"},
                       {"Last call"}},
                      report.runs));
  all.push_back(sheet_of_runs(report));
  all.push_back(sheet("[8] Time from first init_problem to final submission",
                      {{"Run"}, {"Model"}, {"Mode"}, {"Problem"}, figure("Seconds"), {"Status"}},
                      report.solve_times));
  for (Sheet& further : further_sheets(report)) all.push_back(std::move(further));
  for (Sheet& list : list_sheets(report)) all.push_back(std::move(list));
  return all;
}

std::vector<Sheet> list_sheets(const Report& report) {
  const std::vector<Column> submission{{"Run"}, {"Problem"}, {"Submission"}, {"Time"}};
  std::vector<Sheet> lists;
  lists.push_back(sheet("Interrupted or unfinished conversations, which are not scored", submission,
                        report.interruptions));
  lists.push_back(sheet("Work outside a run's declared problems, which is not scored", submission,
                        report.undeclared_work));
  lists.push_back(sheet("Pending results", submission, report.pending));
  lists.push_back(sheet("Machine failures", submission, report.machine_failures));
  lists.push_back(sheet("Results that a re-judge could not reach", submission, report.not_rejudged));
  lists.push_back(
      sheet("Compiler versions", {{"Language"}, {"Version"}, figure("Results")}, report.compiler_versions));
  lists.push_back(sheet("Damaged logs",
                        {{"Run"}, figure("Lines skipped"), figure("First skipped"), {"Error"}},
                        report.damaged_logs));
  std::erase_if(lists, [](const Sheet& list) { return list.table.rows.empty(); });
  return lists;
}

}  // namespace judged::report
