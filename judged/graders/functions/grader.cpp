#include "judged/graders/functions/grader.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "judged/graders/functions/redaction.hpp"
#include "judged/graders/functions/relay.hpp"

namespace judged::functions {
namespace {

struct Conclusion {
  Verdict verdict{Verdict::IE};
  PrintedResult result;
  std::string message;
};

Conclusion conclusion_of(const Evaluation& evaluation, const Problem& problem) {
  const auto failed = [&](Verdict verdict, const std::string& why) {
    return Conclusion{verdict,
                      {.status = verdict == Verdict::TLE ? "TimeLimitExceeded" : "SystemError"},
                      std::string{trim(why + " " + evaluation.solution.death)}};
  };
  const auto& result = evaluation.result;
  if (!result || !result->fault.empty()) {
    const Verdict verdict = evaluation.solution.timed_out ? Verdict::TLE : Verdict::IE;
    if (result) return failed(result->doubtful ? verdict : Verdict::IE, result->fault);
    if (evaluation.out_of_time) {
      return failed(
          verdict,
          fmt::format("The evaluator passed its time limit of {} s, or was silent for its first {} s.",
                      to_seconds(problem.evaluator.value().program.limits.wall),
                      to_seconds(startup_patience)));
    }
    return failed(verdict, "The evaluator gave no result. " + evaluation.evaluator_ending);
  }
  const double score = result->hundredths / 100.0;
  if (score > problem.total_score) {
    return failed(Verdict::IE, fmt::format("The evaluator gave {} points of {}. Raise total_score.", score,
                                           problem.total_score));
  }
  return {status_named(result->status).value_or(score == problem.total_score ? Verdict::AC : Verdict::WA),
          *result, evaluation.solution.death};
}

class FunctionGrader final : public Grader {
 public:
  FunctionGrader(std::shared_ptr<const Problem> problem, Recipe solution, LlmAccess llm)
      : problem_{std::move(problem)}, recipe_{std::move(solution)}, llm_{llm} {}

  // The evaluator is packed anew for each run, so an empty one stands in for it here, to try its host.
  std::vector<Recipe> prepare() override {
    return {recipe_,
            {.language = problem_->evaluator.value().program.language,
             .role = Recipe::Role::author,
             .host = "evaluator",
             .syntax_check = Recipe::SyntaxCheck::never,
             .name = "the evaluator of " + problem_->id}};
  }

  void receive(std::vector<Compilation> programs) override { solution_ = programs[0].program; }

  std::vector<Step> next_steps() override {
    if (evaluation_) return {};
    return {{"the evaluator of " + problem_->id,
             [this](const Worker& worker) { evaluation_ = evaluate(*problem_, *solution_, llm_, worker); }}};
  }

  void conclude(Result& result) override {
    result.total_score = problem_->total_score;
    if (result.verdict == Verdict::CE) result.evaluator.emplace();
    if (result.failure) result.tests.resize(1);
    if (!evaluation_ || result.failure) return;
    const auto [verdict, printed, message] = conclusion_of(*evaluation_, *problem_);
    if (verdict == Verdict::IE)
      log::error(fmt::format("the evaluator of {} ended in IE. {}", problem_->id, message));
    result.verdict = verdict;
    result.score = printed.hundredths / 100.0;
    const SolutionSide::Record& used = evaluation_->solution;
    result.tests = {{verdict, used.cpu, used.peak_memory, result.score, message}};
    result.evaluator = {
        std::make_shared<Json>(redacted(printed.details)),
        {{printed.status, printed.hundredths, printed.details, evaluation_->output, evaluation_->error}}};
  }

 private:
  std::shared_ptr<const Problem> problem_;
  Recipe recipe_;
  LlmAccess llm_;
  std::shared_ptr<const Program> solution_;
  std::optional<Evaluation> evaluation_;
};

}  // namespace

std::shared_ptr<Grader> grader(std::shared_ptr<const Problem> problem, Recipe solution, LlmAccess llm) {
  return std::make_shared<FunctionGrader>(std::move(problem), std::move(solution), llm);
}

}  // namespace judged::functions
