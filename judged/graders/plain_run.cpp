#include "judged/graders/plain_run.hpp"

#include "judged/graders/recipes.hpp"

namespace judged {
namespace {

class PlainRunGrader final : public Grader {
 public:
  PlainRunGrader(const Language& language, Source source, PlainRun run)
      : recipe_{recipe_of(language, std::move(source), run.limits.memory)}, run_{std::move(run)} {
    recipe_.syntax_check = Recipe::SyntaxCheck::never;
  }

  std::vector<Recipe> prepare() override { return {recipe_}; }

  void receive(std::vector<Compilation> programs) override { program_ = programs[0].program; }

  std::vector<Step> next_steps() override {
    if (ran_) return {};
    return {{"a plain run", [this](const Worker& worker) { ran_ = run(worker); }}};
  }

  void conclude(Result& result) override {
    if (!ran_) return;
    result.verdict = ran_->verdict;
    result.tests.push_back(std::move(*ran_));
  }

 private:
  TestResult run(const Worker& worker) const {
    const auto input = sandbox::MemoryFile::sealed(run_.input);
    const auto files = run_.files.empty() ? nullptr : bundle_of(run_.files, program_->bundle.get());
    return test_result_of(faster_of_doubtful(run_.limits, [&] {
      const Fd standard_input = input.reopen();
      return worker.executor.run(*program_, {.limits = run_.limits,
                                             .core = worker.core,
                                             .input = standard_input.get(),
                                             .output_cap = run_.max_output,
                                             .error_cap = run_.max_output,
                                             .kept_output = run_.max_output.count,
                                             .arguments = run_.arguments,
                                             .packed = files ? files->fd() : -1});
    }));
  }

  Recipe recipe_;
  PlainRun run_;
  std::shared_ptr<const Program> program_;
  std::optional<TestResult> ran_;
};

}  // namespace

std::shared_ptr<Grader> plain_run_grader(const Language& language, Source source, PlainRun run) {
  return std::make_shared<PlainRunGrader>(language, std::move(source), std::move(run));
}

}  // namespace judged
