#pragma once

#include <functional>
#include <mutex>

#include "judgectl/benchmarks/scoreboard.hpp"

namespace judged::ctl {

// What changes a sample's verdict.
struct EvalOptions {
  std::optional<double> time_limit;
  std::optional<double> memory_mb;
  std::optional<std::string> language;
  bool extracts{};
};

// Judges a file of samples. Its memory grows with the number of tasks, not with that of samples.
class Evaluation {
 public:
  // Reads every sample once, so that a fault in the file shows before any is judged.
  Evaluation(const TaskSet& tasks, SampleReader& samples, EvalOptions options, Scoreboard& scores);

  // Takes over the results that `path` already has, and will add the others to it.
  void resume(const std::string& path);
  void judge_rest(const SampleJudge& judge, const std::function<void()>& on_result);

  std::size_t total() const { return total_; }
  std::size_t done() const { return done_; }
  Words warnings() const;

 private:
  struct TaskState {
    std::string digest;
    std::mutex loading;
    std::weak_ptr<const Task> loaded;  // for as long as some judge is at it
  };

  std::shared_ptr<const Task> load(std::size_t task);
  std::optional<std::string> language_named_for(const Sample& sample) const;
  JudgedSample judge_one(const SampleJudge& judge, const std::shared_ptr<const Task>& task,
                         Sample sample) const;
  // The first version's covered less.
  enum class Version { first, current };
  std::string fingerprint(const Sample& sample, Version version = Version::current);

  const TaskSet& tasks_;
  SampleReader& samples_;
  EvalOptions options_;
  Scoreboard& scores_;
  std::vector<TaskState> states_;
  std::optional<ResultsFile> results_;
  std::optional<Sample> first_without_result_;
  std::size_t total_{};
  std::size_t done_{};
  std::size_t fenced_{};
  std::size_t nulls_{};
  std::size_t without_language_{};
  std::string about_older_results_;
};

}  // namespace judged::ctl
