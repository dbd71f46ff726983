#pragma once

#include "report/tables.hpp"

// From runs' results to a model's figures. The problems are the sample, each valued at its mean over the
// runs: runs of one model on one problem are far from independent.
namespace judged::report {

// Fills in the figures that follow from its results.
void score_run(RunSummary& run, std::size_t problem_count);

// The runs of one model in one mode.
class Standing {
 public:
  void add(const RunSummary& run, const std::set<std::string>& problems);

  bool was_only_interrupted() const { return cells_.empty() && interrupted_ > 0; }
  std::vector<FinalResults> final_results(const Entrant& entrant) const;
  EntrantSummary summary(const Entrant& entrant, const std::map<std::string, double>& full_scores) const;

 private:
  struct Sums {
    double accepted{};
    double score{};
  };
  struct Cell {
    std::size_t runs{};
    Sums last;
    double first_accepted{};
    double total_score{};
    std::map<std::string, std::size_t> statuses;
    std::vector<Sums> gains;  // what each attempt changed
  };

  static void add_result(Cell& cell, const ProblemResult& result);
  std::map<std::size_t, double> pass_rates() const;
  std::vector<AfterAttempts> after_attempts() const;

  std::size_t runs_{};
  std::size_t untried_{};
  std::size_t interrupted_{};
  Spending spending_;
  std::map<std::string, Cell> cells_;
};

std::vector<Comparison> comparisons_among(const std::vector<EntrantSummary>& summary);

}  // namespace judged::report
