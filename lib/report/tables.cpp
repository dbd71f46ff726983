#include "report/tables.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace judged::report {
namespace {

// A name also selects itself, since model names may hold brackets.
bool selects(const std::vector<std::string>& globs, const std::string& name) {
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return glob == name || ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
         });
}

double share(double sum, std::size_t count) { return count == 0 ? 0 : sum / static_cast<double>(count); }

template <class Key, class Row>
std::vector<Row> rows_of(std::map<Key, Row>& table) {
  std::vector<Row> rows;
  rows.reserve(table.size());
  for (auto& [key, row] : table) rows.push_back(std::move(row));
  return rows;
}

std::vector<StatusCount> commonest_first(std::map<std::string, StatusCount>& table) {
  auto rows = rows_of(table);
  std::ranges::stable_sort(rows, std::greater{}, &StatusCount::submissions);
  return rows;
}

void count_calls(ProblemCalls& row, std::size_t calls) {
  row.calls += calls;
  row.runs += calls > 0;
  row.most_in_a_run = std::max(row.most_in_a_run, calls);
}

std::map<std::string, Time> last_rejudges(const std::vector<const Run*>& runs) {
  std::map<std::string, Time> last;
  for (const Run* run : runs) {
    for (const auto& [problem, time] : run->last_rejudge) last[problem] = std::max(last[problem], time);
  }
  return last;
}

// The model filter has no say, so that it changes no model's figures.
std::set<std::string> scored_problems(const std::vector<const Run*>& runs, const Filter& filter) {
  std::set<std::string> problems;
  for (const Run* run : runs) {
    if (!selects(filter.runs, run->id)) continue;
    for (const auto& [problem, work] : run->problems) problems.insert(problem);
  }
  std::erase_if(problems, [&](const std::string& problem) { return !selects(filter.problems, problem); });
  return problems;
}

// Sums over final results, of one run or of several.
struct Totals {
  std::size_t accepted{};
  std::size_t first_accepted{};
  double score{};

  void add(const ProblemResult& result) {
    if (!result.final_result) return;
    accepted += result.final_result->accepted();
    first_accepted += result.first_accepted;
    score += result.final_result->score;
  }

  Scores per(std::size_t chances, std::size_t problems_attempted) const {
    return {problems_attempted, share(static_cast<double>(accepted), chances),
            share(static_cast<double>(first_accepted), chances), share(score, chances)};
  }
};

// One entrant on one problem.
struct Tally {
  Totals totals;
  double total_score{};
  std::map<std::string, std::size_t> statuses;
};

struct Standing {
  std::size_t runs{};
  Totals totals;
  std::map<std::string, Tally> cells;  // by problem, where there is a result
};

class Tabulator {
 public:
  Tabulator(const std::vector<const Run*>& runs, const Filter& filter)
      : problems_{scored_problems(runs, filter)},
        full_scores_{full_scores(runs)},
        last_rejudges_{last_rejudges(runs)} {
    for (const std::string& problem : problems_) {
      submissions_[problem].problem = problem;
      run_tests_[problem].problem = problem;
      highest_mean_score_ += share(full_scores_.at(problem), problems_.size());
    }
  }

  void add_run(const Run& run) {
    RunSummary row{.run = run.id,
                   .entrant = {run.model, run.mode},
                   .scored = !run.problems.empty(),
                   .first_call = run.first_call,
                   .last_call = run.last_call};
    Totals totals;
    std::size_t attempted = 0;
    for (const auto& [problem, work] : run.problems) {
      if (!problems_.contains(problem)) continue;
      const ProblemResult& result = row.results.emplace_back(add_work(run, problem, work));
      row.submissions += result.submissions;
      row.run_tests += result.run_tests;
      attempted += result.final_result.has_value();
      totals.add(result);
    }
    row.scores = totals.per(problems_.size(), attempted);
    for (const auto& [id, problem, time] : run.failed_rejudges) {
      if (problems_.contains(problem)) report_.machine_failures.push_back({run.id, problem, id, time});
    }
    if (row.scored) add_to_standing(row);
    report_.runs.push_back(std::move(row));
  }

  Report finish() && {
    report_.problems.assign(problems_.begin(), problems_.end());
    report_.submissions_per_problem = rows_of(submissions_);
    report_.run_tests_per_problem = rows_of(run_tests_);
    report_.final_status_counts = commonest_first(final_statuses_);
    report_.first_error_type_counts = commonest_first(first_error_types_);
    for (const auto& [compiler, results] : compilers_) {
      report_.compiler_versions.push_back(
          {std::string{compiler.first}, std::string{compiler.second}, results});
    }
    for (const auto& [entrant, standing] : standings_) {
      add_final_results(entrant, standing);
      report_.summary.push_back(summarise(entrant, standing));
    }
    std::ranges::stable_sort(report_.final_results, {}, &FinalResults::problem);
    std::ranges::stable_sort(report_.summary, std::greater{}, [](const EntrantSummary& row) {
      return std::pair{row.scores.ac_rate, row.scores.mean_score};
    });
    return std::move(report_);
  }

 private:
  ProblemResult add_work(const Run& run, const std::string& problem, const Work& work) {
    ProblemResult row{
        .problem = problem, .run_tests = work.run_tests, .found_other_files = work.found_other_files};
    std::optional<Time> submitted_at;
    const double full_score = full_scores_.at(problem);
    for (const Submission* attempt : work.by_attempt()) {
      const Submission& submission = *attempt;
      list_if_notable(run, problem, submission);
      if (submission.machine_failure) continue;
      ++row.submissions;
      if (!submission.result) continue;
      row.final_result = count_result(*submission.result, full_score);
      row.submission_id = submission.id;
      row.rejudged = submission.rejudged;
      submitted_at = submission.time;
      if (row.submissions == 1) row.first_accepted = row.final_result->accepted();
      count_status(*row.final_result, &StatusCount::submissions);
      count_compiler(*submission.result->labels);
    }
    count_calls(submissions_.at(problem), row.submissions);
    count_calls(run_tests_.at(problem), row.run_tests);
    if (!row.final_result) return row;
    count_status(*row.final_result, &StatusCount::final_results);
    if (work.first_init && submitted_at >= work.first_init) {
      const auto elapsed = *submitted_at - *work.first_init;
      report_.solve_times.push_back(
          {run.id, {run.model, run.mode}, problem, elapsed, row.final_result->status()});
    }
    return row;
  }

  void list_if_notable(const Run& run, const std::string& problem, const Submission& submission) {
    const auto list_in = [&](std::vector<ListedSubmission>& list) {
      list.push_back({run.id, problem, submission.id, submission.time});
    };
    if (submission.pending()) list_in(report_.pending);
    if (submission.machine_failure) list_in(report_.machine_failures);
    if (!submission.result || submission.in_ledger) return;
    const auto rejudge = last_rejudges_.find(problem);
    if (rejudge != last_rejudges_.end() && submission.result->time < rejudge->second) {
      list_in(report_.not_rejudged);
    }
  }

  void count_status(const CountedResult& result, std::size_t StatusCount::*column) {
    const auto count = [&](std::map<std::string, StatusCount>& table, const std::string& status) {
      ++(table.try_emplace(status, StatusCount{status}).first->second.*column);
    };
    count(final_statuses_, result.status());
    if (!result.accepted()) count(first_error_types_, result.first_error_type);
  }

  void count_compiler(const ResultLabels& labels) {
    const auto or_unknown = [](std::string_view text) { return text.empty() ? unknown : text; };
    ++compilers_[{or_unknown(labels.lang), or_unknown(labels.runtime_version)}];
  }

  void add_to_standing(const RunSummary& run) {
    Standing& standing = standings_[run.entrant];
    ++standing.runs;
    for (const ProblemResult& result : run.results) {
      if (!result.final_result) continue;
      Tally& cell = standing.cells[result.problem];
      standing.totals.add(result);
      cell.totals.add(result);
      cell.total_score = std::max(cell.total_score, result.final_result->total_score);
      ++cell.statuses[result.final_result->status()];
    }
  }

  void add_final_results(const Entrant& entrant, const Standing& standing) {
    for (const auto& [problem, cell] : standing.cells) {
      const Scores scores = cell.totals.per(standing.runs, 1);
      report_.final_results.push_back({problem, entrant, standing.runs, scores.ac_rate, scores.mean_score,
                                       cell.total_score, cell.statuses});
    }
  }

  // The problems are the sample: runs of one model on one problem are far from independent.
  EntrantSummary summarise(const Entrant& entrant, const Standing& standing) const {
    const Scores scores = standing.totals.per(standing.runs * problems_.size(), standing.cells.size());
    std::vector<double> problem_means(problems_.size());
    std::ranges::transform(standing.cells, problem_means.begin(),
                           [&](const auto& cell) { return share(cell.second.totals.score, standing.runs); });
    auto score_interval = student_interval(problem_means);
    if (score_interval) {
      score_interval->low = std::max(score_interval->low, 0.0);
      score_interval->high = std::min(score_interval->high, std::max(highest_mean_score_, scores.mean_score));
    }
    return {.entrant = entrant,
            .runs = standing.runs,
            .problems = problems_.size(),
            .scores = scores,
            .ac_rate_interval = wilson_interval(scores.ac_rate, problems_.size()),
            .mean_score_interval = score_interval};
  }

  std::set<std::string> problems_;
  std::map<std::string, double> full_scores_;
  std::map<std::string, Time> last_rejudges_;
  double highest_mean_score_{};

  std::map<std::string, ProblemCalls> submissions_;
  std::map<std::string, ProblemCalls> run_tests_;
  std::map<std::string, StatusCount> final_statuses_;
  std::map<std::string, StatusCount> first_error_types_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> compilers_;
  std::map<Entrant, Standing> standings_;
  Report report_;
};

}  // namespace

Report make_report(const std::vector<const Run*>& runs, const Filter& filter) {
  Tabulator tabulator{runs, filter};
  std::vector<LogDamage> damaged_logs;
  for (const Run* run : runs) {
    if (!selects(filter.runs, run->id)) continue;
    if (run->has_lines && selects(filter.models, run->model)) tabulator.add_run(*run);
    if (run->damage.unreadable_lines > 0 || !run->damage.error.empty()) damaged_logs.push_back(run->damage);
  }
  Report report = std::move(tabulator).finish();
  report.damaged_logs = std::move(damaged_logs);
  return report;
}

}  // namespace judged::report
