#include "judged/graders/graders.hpp"

#include <system_error>

#include "judged/graders/functions/grader.hpp"
#include "judged/graders/recipes.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

// A check costs about two tests' time, which is less than many tests that all fail at once.
constexpr std::size_t most_tests_before_syntax_check = 16;

// Adds the hash that the problem had when its grading began.
class WithProblemHash final : public Grader {
 public:
  WithProblemHash(std::shared_ptr<Grader> grader, std::function<std::string()> compute_hash)
      : grader_{std::move(grader)}, compute_hash_{std::move(compute_hash)} {}

  std::vector<Recipe> prepare() override {
    try {
      hash_ = compute_hash_();
    } catch (const std::system_error&) {
      // The test whose file is missing will fail, by its number. With no hash the verdict counts as stale.
    }
    return grader_->prepare();
  }
  void receive(std::vector<Compilation> programs) override { grader_->receive(std::move(programs)); }
  std::vector<Step> next_steps() override { return grader_->next_steps(); }
  void conclude(Result& result) override {
    result.problem_hash = hash_;
    grader_->conclude(result);
  }
  std::size_t step_count() const override { return grader_->step_count(); }

 private:
  std::shared_ptr<Grader> grader_;
  std::function<std::string()> compute_hash_;
  std::string hash_;
};

// Only a source that is run as it stands shows by running that it compiles: a harness catches its errors, and
// an interpreter may stop reading at a NUL.
Recipe::SyntaxCheck syntax_check_for(const GivenTests& given, const Source& source) {
  if (!given.check_syntax) return Recipe::SyntaxCheck::never;
  const bool can_wait = given.harness.empty() && given.tests.size() <= most_tests_before_syntax_check &&
                        !given.checker && source.code.find('\0') == std::string::npos;
  return can_wait ? Recipe::SyntaxCheck::unless_it_runs : Recipe::SyntaxCheck::first;
}

}  // namespace

std::shared_ptr<Grader> Graders::for_problem(std::shared_ptr<const Problem> problem, const Language& language,
                                             Source source, const GradingOptions& options) {
  const bool in_bank = problem->is_in_bank();
  const auto timed = with_factors_of(language, problem);
  source.with_packages |= options.with_packages;
  Recipe solution = solution_recipe(language, std::move(source), *timed);
  if (!options.check_syntax) solution.syntax_check = Recipe::SyntaxCheck::never;
  std::shared_ptr<Grader> grader =
      timed->evaluator ? functions::grader(timed, std::move(solution), {outgoing_, config_.llm_models})
                       : batch_grader({.problem = timed,
                                       .solution = std::move(solution),
                                       .tests = tests_from_files(
                                           inputs_, in_bank ? std::optional{started_at_} : std::nullopt),
                                       .prepared = &prepared_,
                                       .failure_priority = config_.failure_priority,
                                       .checking = options.checking,
                                       .every_test = options.every_test,
                                       .kept_output = options.kept_output});
  if (!in_bank) return grader;  // nothing of it is stored
  return std::make_shared<WithProblemHash>(
      std::move(grader),
      [this, problem = std::move(problem), &language] { return problem_hash(problem, language); });
}

std::shared_ptr<Grader> Graders::for_trial(const std::shared_ptr<const Problem>& problem,
                                           const Language& language, Source source, TestSupply inputs,
                                           std::size_t count, Checking checking) const {
  const auto trial = std::make_shared<Problem>(*with_factors_of(language, problem));
  Recipe solution = solution_recipe(language, std::move(source), *trial);
  // A sample earns nothing, but a checker is told a worth and may give up to it.
  double worth = 0;
  for (const Test& test : trial->tests) worth = std::max(worth, test.worth);
  replace_tests(*trial, count, worth);
  trial->stop_at_first_failure = true;
  trial->scorer.reset();
  if (checking == Checking::none) trial->checker = trial->interactor = std::nullopt;
  return batch_grader({.problem = trial,
                       .solution = std::move(solution),
                       .tests = std::move(inputs),
                       .prepared = &prepared_,
                       .failure_priority = config_.failure_priority,
                       .checking = checking,
                       .is_trial = true});
}

std::shared_ptr<Grader> Graders::for_given_tests(Problem problem, const Language& language, Source source,
                                                 GivenTests given) const {
  Recipe solution = solution_recipe(language, std::move(source), problem);
  solution.syntax_check = syntax_check_for(given, solution.source);
  auto load = [tests = std::move(given.tests)]() mutable {
    for (GivenTest& test : tests) {
      normalise(test.input);
      normalise(test.answer);
    }
    return std::move(tests);
  };
  return batch_grader({.problem = std::make_shared<Problem>(std::move(problem)),
                       .solution = std::move(solution),
                       .tests = tests_from_memory(std::move(load)),
                       .prepared = &prepared_,
                       .failure_priority = config_.failure_priority,
                       .kept_output = given.kept_output});
}

std::string Graders::problem_hash(const std::shared_ptr<const Problem>& problem, const Language& language) {
  return fingerprints_.of(*with_factors_of(language, problem),
                          language.options_for(problem->options_of(language)));
}

}  // namespace judged
