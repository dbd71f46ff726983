#include "judged/graders/batch.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "judged/graders/recipes.hpp"
#include "judged/graders/scorer.hpp"

namespace judged {
namespace {

class BatchGrader final : public Grader {
 public:
  explicit BatchGrader(Batch batch) : batch_{std::move(batch)}, problem_{*batch_.problem}, stops_{problem_} {}

  std::size_t step_count() const override { return problem_.tests.size(); }

  std::vector<Recipe> prepare() override {
    std::vector<Recipe> recipes{with_grader(batch_.solution, problem_, batch_.is_trial)};
    if (problem_.checker) recipes.push_back(recipe_of(problem_.checker->program));
    if (problem_.interactor) recipes.push_back(recipe_of(problem_.interactor->program));
    if (problem_.scorer) recipes.push_back(recipe_of(*problem_.scorer));
    return recipes;
  }

  void receive(std::vector<Compilation> programs) override {
    auto next = programs.begin();
    const auto take_if = [&](bool is_there) { return is_there ? next++->program : nullptr; };
    compiled_ = {&problem_,
                 take_if(true),
                 take_if(problem_.checker.has_value()),
                 take_if(problem_.interactor.has_value()),
                 take_if(problem_.scorer.has_value()),
                 batch_.prepared};
  }

  std::vector<Step> next_steps() override {
    std::vector<Step> steps;
    const std::size_t count = problem_.tests.size();
    const std::size_t first = results_.size();
    results_.resize(batch_.is_trial ? std::min(first + 1, count) : count);
    for (std::size_t index = first; index < results_.size(); ++index) {
      steps.push_back({.name = fmt::format("test {} of {}", index + 1, problem_.id),
                       .work = [this, index](const Worker& worker) { grade_test(index, worker); },
                       .on_failure = [this, index] { note(index); }});
    }
    if (steps.empty() && compiled_.scorer && !scored_)
      steps.push_back(
          {"scoring " + problem_.id, [this](const Worker& worker) { score_with_scorer(worker); }});
    return steps;
  }

  void conclude(Result& result) override {
    result.total_score = problem_.total_score;
    if (result.verdict == Verdict::CE) return;
    result.tests = std::move(scored_ ? scored_->tests : results_);
    result.tests.resize(problem_.tests.size());
    if (scored_) {
      std::tie(result.verdict, result.score, result.groups) =
          std::tie(scored_->verdict, scored_->score, scored_->groups);
    } else if (!result.failure) {
      score(result, problem_, batch_.failure_priority, batch_.every_test);
    }
  }

 private:
  void score_with_scorer(const Worker& worker) {
    Result result{.tests = results_};
    score(result, problem_, batch_.failure_priority, batch_.every_test,
          [&](const Group& group, const std::vector<Standing>& parts) {
            return ask_scorer(compiled_, group, parts, worker);
          });
    scored_ = std::move(result);
  }

  void grade_test(std::size_t index, const Worker& worker) {
    std::unique_lock lock{mutex_};
    const bool is_needless = !batch_.every_test && stops_.skips(index);
    lock.unlock();
    results_[index] = is_needless ? TestResult{Verdict::SKIPPED} : run(index, worker);
    note(index);
  }

  void note(std::size_t index) {
    const std::lock_guard lock{mutex_};
    stops_.note(index, results_[index].verdict);
  }

  TestResult run(std::size_t index, const Worker& worker) const {
    TestResult result = batch_.tests(problem_, index, [&](const TestCase& test) {
      return run_test(compiled_, test, worker, batch_.checking);
    });
    if (result.verdict == Verdict::IE)
      log::error(fmt::format("test {} of {}: {}", index + 1, problem_.id, result.message));
    if (batch_.is_trial) return result;
    result.output = {std::string{head(result.output.head, batch_.kept_output)}, "", result.output.total};
    result.error = {"", std::string{tail(result.error.tail, batch_.kept_output)}, result.error.total};
    return result;
  }

  const Batch batch_;
  const Problem& problem_;
  CompiledProblem compiled_;
  std::vector<TestResult> results_;  // each step touches only its own
  std::optional<Result> scored_;
  std::mutex mutex_;
  Stops stops_;
};

}  // namespace

std::shared_ptr<Grader> batch_grader(Batch batch) { return std::make_shared<BatchGrader>(std::move(batch)); }

}  // namespace judged
