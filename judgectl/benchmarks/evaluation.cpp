#include "judgectl/benchmarks/evaluation.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "judgectl/cli/in_order.hpp"

namespace judged::ctl {

Evaluation::Evaluation(const TaskSet& tasks, SampleReader& samples, std::optional<double> time_limit)
    : tasks_{tasks}, samples_{samples}, time_limit_{time_limit}, states_(tasks.size()) {
  for (; const auto sample = samples_.next(); ++total_) ++states_[sample->task].tally.samples;
  samples_.rewind();
}

void Evaluation::resume(const std::string& path) {
  ResultsFile& results = results_.emplace(path);
  while (auto sample = samples_.next()) {
    const auto passed = results.earlier_result(fingerprint(*sample));
    if (!passed) {
      first_without_result_ = std::move(sample);
      break;
    }
    count(*sample, *passed);
  }
  results.end_earlier_results();
}

void Evaluation::judge_rest(const SampleJudge& judge, const std::function<void()>& on_result) {
  const auto next = [this] {
    return first_without_result_ ? std::exchange(first_without_result_, std::nullopt) : samples_.next();
  };
  // Each holds on to its latest task, which the next sample is likely to need.
  const auto make_worker = [&] {
    return [this, judge, task = std::shared_ptr<const Task>{}](Sample sample) mutable {
      task = load(sample.task);
      const std::string source = (sample.is_completion ? task->prompt : "") + sample.code + "\n";
      return std::pair{std::move(sample), judge.judge({task, &task->draft}, source)};
    };
  };
  work_in_order(judge.at_once, next, make_worker, [&](const std::pair<Sample, SampleVerdict>& done) {
    const auto& [sample, judged] = done;
    if (results_) results_->append(sample, fingerprint(sample), judged);
    count(sample, judged.verdict == Verdict::AC);
    on_result();
  });
}

std::vector<Tally> Evaluation::tallies() const {
  std::vector<Tally> all;
  for (const TaskState& state : states_) {
    if (state.tally.samples > 0) all.push_back(state.tally);
  }
  return all;
}

std::shared_ptr<const Task> Evaluation::load(std::size_t task) {
  TaskState& state = states_[task];
  const std::scoped_lock lock{state.loading};
  if (auto shared = state.loaded.lock()) return shared;
  Task loaded = tasks_.load(task);
  if (loaded.draft.tests.empty()) {
    throw Refusal{"bad_input", "The task " + in_quotes(tasks_.id(task)) +
                                   " has no usable tests. Remove its samples, and run this command again."};
  }
  Json& entry = loaded.draft.entry;
  entry["stop_at_first_failure"] = true;
  if (!loaded.own_checker.empty()) entry["checker"] = loaded.own_checker;
  if (time_limit_)
    entry.update({{"time_limit_cpu", *time_limit_}, {"time_limit_wall", 2 * *time_limit_ + 1}});
  auto shared = std::make_shared<const Task>(std::move(loaded));
  state.loaded = shared;
  return shared;
}

std::string Evaluation::fingerprint(const Sample& sample) {
  std::string& task_digest = states_[sample.task].digest;
  if (task_digest.empty()) task_digest = tasks_.digest(sample.task);
  Digest digest;
  digest.add(fmt::format("{} {} {} ", task_digest, time_limit_.value_or(0), sample.is_completion));
  digest.add(sample.code);
  return digest.finish().substr(0, 16);
}

void Evaluation::count(const Sample& sample, bool passed) {
  states_[sample.task].tally.passed += passed ? 1 : 0;
  ++done_;
}

}  // namespace judged::ctl
