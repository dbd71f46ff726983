#include "report/standing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/pass_at_k.hpp"

namespace judged::report {
namespace {

constexpr std::size_t most_attempts_shown = 20;
constexpr double rounding = 1e-9;

double share(double sum, std::size_t count) { return count == 0 ? 0 : sum / static_cast<double>(count); }
double mean_of(const std::vector<double>& values) {
  return share(std::reduce(values.begin(), values.end()), values.size());
}

Comparison compared(const EntrantSummary& first, const EntrantSummary& second) {
  std::vector<double> of_rates;
  std::vector<double> of_scores;
  double highest = 0;
  for (const auto& [problem, means] : first.by_problem) {
    const auto other = second.by_problem.find(problem);
    if (other == second.by_problem.end()) continue;
    of_rates.push_back(means.ac_rate - other->second.ac_rate);
    highest = std::max({highest, means.full_score, other->second.full_score});
    of_scores.push_back(means.score - other->second.score);
  }
  const auto count = [&](double sign) {
    return static_cast<std::size_t>(
        std::ranges::count_if(of_rates, [&](double each) { return sign * each > rounding; }));
  };
  return {first.entrant,
          second.entrant,
          of_rates.size(),
          mean_of(of_rates),
          paired_interval(of_rates),
          mean_of(of_scores),
          paired_interval(of_scores, highest),
          count(1),
          count(-1)};
}

}  // namespace

void score_run(RunSummary& run, std::size_t problem_count) {
  run.problems = run.untried = problem_count;
  Scores sums;
  for (const ProblemResult& result : run.results) {
    run.spending.add(result.spending);
    run.problems -= result.is_interrupted() ? 1 : 0;
    run.untried -= result.is_interrupted() || result.submissions > 0 ? 1 : 0;
    if (!result.final_result || result.is_interrupted()) continue;
    ++sums.problems_attempted;
    sums.ac_rate += result.final_result->accepted() ? 1 : 0;
    sums.first_ac_rate += result.first_accepted ? 1 : 0;
    sums.mean_score += result.final_result->score;
  }
  run.scores = {sums.problems_attempted, share(sums.ac_rate, run.problems),
                share(sums.first_ac_rate, run.problems), share(sums.mean_score, run.problems)};
}

void Standing::add(const RunSummary& run, const std::set<std::string>& problems) {
  ++runs_;
  untried_ += run.untried;
  spending_.add(run.spending);
  for (const std::string& problem : problems) ++cells_[problem].runs;
  for (const ProblemResult& result : run.results) {
    Cell& cell = cells_.at(result.problem);
    if (!result.is_interrupted()) {
      add_result(cell, result);
      continue;
    }
    ++interrupted_;
    if (--cell.runs == 0) cells_.erase(result.problem);
  }
}

void Standing::add_result(Cell& cell, const ProblemResult& result) {
  if (!result.final_result) return;
  cell.last.accepted += result.final_result->accepted() ? 1 : 0;
  cell.last.score += result.final_result->score;
  cell.first_accepted += result.first_accepted ? 1 : 0;
  cell.total_score = std::max(cell.total_score, result.final_result->total_score);
  ++cell.statuses[result.final_result->status()];
  const std::size_t count = std::min(result.attempts.size(), most_attempts_shown);
  cell.gains.resize(std::max(cell.gains.size(), count));
  Sums before;
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<CountedResult>& counted = result.attempts[index].result;
    if (!counted) continue;
    const Sums now{counted->accepted() ? 1.0 : 0.0, counted->score};
    cell.gains[index].accepted += now.accepted - before.accepted;
    cell.gains[index].score += now.score - before.score;
    before = now;
  }
}

std::vector<FinalResults> Standing::final_results(const Entrant& entrant) const {
  std::vector<FinalResults> rows;
  for (const auto& [problem, cell] : cells_) {
    if (cell.statuses.empty()) continue;
    rows.push_back({problem, entrant, cell.runs, share(cell.last.accepted, cell.runs),
                    share(cell.last.score, cell.runs), cell.total_score, cell.statuses});
  }
  return rows;
}

EntrantSummary Standing::summary(const Entrant& entrant,
                                 const std::map<std::string, double>& full_scores) const {
  EntrantSummary row{.entrant = entrant,
                     .runs = runs_,
                     .problems = cells_.size(),
                     .untried = untried_,
                     .interrupted = interrupted_,
                     .spending = spending_,
                     .pass_at_k = pass_rates(),
                     .after_attempts = after_attempts()};
  constexpr double usual_full_score = 100;
  std::vector<double> rates;
  std::vector<double> first_rates;
  std::vector<double> scores;
  std::vector<double> highest;
  for (const auto& [problem, cell] : cells_) {
    row.by_problem[problem] = {rates.emplace_back(share(cell.last.accepted, cell.runs)),
                               scores.emplace_back(share(cell.last.score, cell.runs))};
    first_rates.push_back(share(cell.first_accepted, cell.runs));
    row.by_problem[problem].full_score =
        highest.emplace_back(full_scores.contains(problem) ? full_scores.at(problem) : usual_full_score);
    row.chances += cell.runs;
    row.scores.problems_attempted += cell.statuses.empty() ? 0 : 1;
  }
  // So that equal rates that were added up in another order still tie.
  const auto tidy_mean = [](const std::vector<double>& values) {
    return std::round(mean_of(values) * 1e12) / 1e12;
  };
  row.scores = {row.scores.problems_attempted, tidy_mean(rates), tidy_mean(first_rates), tidy_mean(scores)};
  row.ac_rate_interval = wilson_interval(row.scores.ac_rate, cells_.size());
  if (const auto interval = student_interval(scores))
    row.mean_score_interval = {std::max(interval->low, 0.0),
                               std::min(interval->high, std::max(mean_of(highest), row.scores.mean_score))};
  return row;
}

std::map<std::size_t, double> Standing::pass_rates() const {
  std::size_t fewest = cells_.empty() ? 0 : SIZE_MAX;
  for (const auto& [problem, cell] : cells_) fewest = std::min(fewest, cell.runs);
  std::map<std::size_t, double> rates;
  for (const std::size_t k : std::set<std::size_t>{1, 2, 3, 4, 5, 10, 20, 50, 100, fewest}) {
    if (k == 0 || k > fewest) continue;
    for (const auto& [problem, cell] : cells_)
      rates[k] +=
          share(pass_at_k({cell.runs, static_cast<std::size_t>(cell.last.accepted)}, k), cells_.size());
  }
  return rates;
}

std::vector<AfterAttempts> Standing::after_attempts() const {
  std::vector<AfterAttempts> rows;
  for (const auto& [problem, cell] : cells_) {
    rows.resize(std::max(rows.size(), cell.gains.size()));
    for (std::size_t index = 0; index < cell.gains.size(); ++index) {
      rows[index].ac_rate += share(cell.gains[index].accepted, cell.runs * cells_.size());
      rows[index].mean_score += share(cell.gains[index].score, cell.runs * cells_.size());
    }
  }
  AfterAttempts before;
  for (AfterAttempts& row : rows)
    before = row = {before.attempts + 1, before.ac_rate + row.ac_rate, before.mean_score + row.mean_score};
  return rows;
}

std::vector<Comparison> comparisons_among(const std::vector<EntrantSummary>& summary) {
  std::vector<Comparison> rows;
  for (auto first = summary.begin(); first != summary.end(); ++first) {
    for (auto second = first + 1; second != summary.end(); ++second) {
      if (first->entrant.mode != second->entrant.mode) continue;
      const Comparison row = compared(*first, *second);
      rows.push_back(row.difference < -rounding ? compared(*second, *first) : row);
    }
  }
  std::ranges::stable_sort(rows, {}, [](const Comparison& row) { return row.first.mode; });
  return rows;
}

}  // namespace judged::report
