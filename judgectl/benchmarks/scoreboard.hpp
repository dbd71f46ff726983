#pragma once

#include "judgectl/benchmarks/results_file.hpp"
#include "report/interval.hpp"
#include "report/pass_at_k.hpp"

namespace judged::ctl {

// Some samples' results, by their task.
class Score {
 public:
  void add(std::size_t task, bool passed);

  std::size_t tasks() const { return by_task_.size(); }
  report::Tally total() const;
  std::size_t fewest_samples() const;
  // The mean over the tasks. k <= fewest_samples().
  double pass_at(std::size_t k) const;
  // With each task as one trial, which errs on the wide side where tasks have several samples.
  report::Interval interval_at(std::size_t k) const;

 private:
  std::map<std::size_t, report::Tally> by_task_;
};

struct Scores {
  Score all;
  Score base;
};

// Which samples count, and how they are grouped. A key is the sample's own, or else its task's.
struct Selection {
  Words by;
  std::vector<std::pair<std::string, std::string>> where;
  std::optional<std::string> start_date;
  std::optional<std::string> end_date;

  // That the tasks must keep.
  Words keys() const;
};

class Scoreboard {
 public:
  Scoreboard(const TaskSet& tasks, Selection selection);

  // For a look at all samples before any is judged. refuse_unknown_keys() ends that.
  void preview(const Sample& sample);
  void refuse_unknown_keys() const;

  void count(const Sample& sample, Passes passes);

  const Scores& overall() const { return overall_; }
  // By the key, and then by its value.
  const std::map<std::string, std::map<std::string, Scores>>& groups() const { return groups_; }
  std::size_t left_out() const { return left_out_; }

 private:
  // A list has several.
  Words values_of(const Sample& sample, const std::string& key) const;
  bool selects(const Sample& sample) const;

  const TaskSet& tasks_;
  Selection selection_;
  Words unseen_keys_;
  bool selects_any_{};
  Scores overall_;
  std::map<std::string, std::map<std::string, Scores>> groups_;
  std::size_t left_out_{};
};

}  // namespace judged::ctl
