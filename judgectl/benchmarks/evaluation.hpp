#pragma once

#include <functional>
#include <mutex>

#include "judgectl/benchmarks/pass_at_k.hpp"
#include "judgectl/benchmarks/results_file.hpp"

namespace judged::ctl {

// Judges a file of samples. Its memory grows with the number of tasks, not with that of samples.
class Evaluation {
 public:
  // Reads every sample once, so that a fault in the file shows before any is judged.
  Evaluation(const TaskSet& tasks, SampleReader& samples, std::optional<double> time_limit);

  // Takes over the results that `path` already has, and will add the others to it.
  void resume(const std::string& path);
  void judge_rest(const SampleJudge& judge, const std::function<void()>& on_result);

  std::size_t total() const { return total_; }
  std::size_t done() const { return done_; }
  // Of the tasks that have samples.
  std::vector<Tally> tallies() const;

 private:
  struct TaskState {
    Tally tally;
    std::string digest;
    std::mutex loading;
    std::weak_ptr<const Task> loaded;  // for as long as some judge is at it
  };

  std::shared_ptr<const Task> load(std::size_t task);
  std::string fingerprint(const Sample& sample);
  void count(const Sample& sample, bool passed);

  const TaskSet& tasks_;
  SampleReader& samples_;
  std::optional<double> time_limit_;
  std::vector<TaskState> states_;
  std::optional<ResultsFile> results_;
  std::optional<Sample> first_without_result_;
  std::size_t total_{};
  std::size_t done_{};
};

}  // namespace judged::ctl
