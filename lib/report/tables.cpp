#include "report/tables.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "report/standing.hpp"

namespace judged::report {
namespace {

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

// For runs that declare none. The model filter has no say, so that it changes no model's figures.
std::set<std::string> problems_worked_on(const std::vector<const Run*>& runs, const Filter& filter) {
  std::set<std::string> problems;
  for (const Run* run : runs) {
    if (!selects(filter.runs, run->id) || !run->declared.empty()) continue;
    for (const auto& [problem, work] : run->problems) problems.insert(problem);
  }
  return problems;
}

class Tabulator {
 public:
  Tabulator(const std::vector<const Run*>& runs, const Filter& filter)
      : filter_{filter},
        undeclared_{selected(problems_worked_on(runs, filter))},
        full_scores_{full_scores(runs)},
        last_rejudges_{last_rejudges(runs)} {
    add_problems(undeclared_);
  }

  void add_run(const Run& run) {
    const bool has_declared = !run.declared.empty();
    const std::set<std::string> declared = selected(run.declared);
    const std::set<std::string>& problems = has_declared ? declared : undeclared_;
    add_problems(declared);
    RunSummary row{.run = run.id,
                   .entrant = {run.model, run.mode},
                   .scored = has_declared ? !declared.empty() : !run.problems.empty(),
                   .declared = has_declared,
                   .first_call = run.first_call,
                   .last_call = run.last_call};
    for (const auto& [problem, work] : run.problems) {
      if (!selects(filter_.problems, problem)) continue;
      if (!problems.contains(problem)) {
        report_.undeclared_work.push_back({run.id, problem, "", work.first_init});
        continue;
      }
      const ProblemResult& result = row.results.emplace_back(add_work(run, problem, work));
      row.submissions += result.submissions;
      row.run_tests += result.run_tests;
      if (result.is_interrupted()) report_.interruptions.push_back({run.id, problem, "", work.first_init});
    }
    for (const auto& [id, problem, time] : run.failed_rejudges) {
      if (problems.contains(problem)) report_.machine_failures.push_back({run.id, problem, id, time});
    }
    score_run(row, problems.size());
    if (row.scored) standings_[row.entrant].add(row, problems);
    report_.runs.push_back(std::move(row));
  }

  Report finish() && {
    for (const auto& [problem, calls] : submissions_) report_.problems.push_back(problem);
    report_.submissions_per_problem = rows_of(submissions_);
    report_.run_tests_per_problem = rows_of(run_tests_);
    report_.final_status_counts = commonest_first(final_statuses_);
    report_.first_error_type_counts = commonest_first(first_error_types_);
    for (const auto& [compiler, results] : compilers_) {
      report_.compiler_versions.push_back(
          {std::string{compiler.first}, std::string{compiler.second}, results});
    }
    for (const auto& [entrant, standing] : standings_) {
      if (standing.was_only_interrupted()) continue;
      std::ranges::move(standing.final_results(entrant), std::back_inserter(report_.final_results));
      report_.summary.push_back(standing.summary(entrant, full_scores_));
    }
    std::ranges::stable_sort(report_.final_results, {}, &FinalResults::problem);
    std::ranges::stable_sort(report_.summary, std::greater{}, [](const EntrantSummary& row) {
      return std::pair{row.scores.ac_rate, row.scores.mean_score};
    });
    report_.comparisons = comparisons_among(report_.summary);
    return std::move(report_);
  }

 private:
  ProblemResult add_work(const Run& run, const std::string& problem, const Work& work) {
    ProblemResult row{.problem = problem,
                      .run_tests = work.run_tests,
                      .found_other_files = work.found_other_files,
                      .ending = work.ending,
                      .spending = work.spending};
    std::optional<Time> submitted_at;
    const double full_score = full_scores_.at(problem);
    for (const Submission* attempt : work.by_attempt()) {
      const Submission& submission = *attempt;
      list_if_notable(run, problem, submission);
      if (submission.machine_failure) continue;
      ++row.submissions;
      row.attempts.push_back({submission.id});
      if (!submission.result) continue;
      row.final_result = count_result(*submission.result, full_score);
      const ResultLabels& labels = *submission.result->labels;
      row.attempts.back() = {submission.id, row.final_result, labels.lang, labels.failed_points};
      row.submission_id = submission.id;
      row.rejudged = submission.rejudged;
      submitted_at = submission.time;
      if (row.submissions == 1) row.first_accepted = row.final_result->accepted();
      count_status(*row.final_result, &StatusCount::submissions);
      count_compiler(labels);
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

  std::set<std::string> selected(std::set<std::string> problems) const {
    std::erase_if(problems, [&](const std::string& problem) { return !selects(filter_.problems, problem); });
    return problems;
  }

  void add_problems(const std::set<std::string>& problems) {
    for (const std::string& problem : problems) {
      if (submissions_.try_emplace(problem, ProblemCalls{problem}).second)
        run_tests_[problem].problem = problem;
    }
  }

  const Filter& filter_;
  std::set<std::string> undeclared_;
  std::map<std::string, double> full_scores_;
  std::map<std::string, Time> last_rejudges_;

  std::map<std::string, ProblemCalls> submissions_;
  std::map<std::string, ProblemCalls> run_tests_;
  std::map<std::string, StatusCount> final_statuses_;
  std::map<std::string, StatusCount> first_error_types_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> compilers_;
  std::map<Entrant, Standing> standings_;
  Report report_;
};

}  // namespace

bool selects(const std::vector<std::string>& globs, const std::string& name) {
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return glob == name || ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
         });
}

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
