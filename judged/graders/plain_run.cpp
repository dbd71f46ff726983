#include "judged/graders/plain_run.hpp"

#include "base/file.hpp"
#include "judged/graders/recipes.hpp"

namespace judged {
namespace {

class PlainRunGrader final : public Grader {
 public:
  PlainRunGrader(const Language& language, Source source, PlainRun run)
      : recipe_{recipe_of(language, std::move(source), run.limits.memory)}, run_{std::move(run)} {
    recipe_.syntax_check = Recipe::SyntaxCheck::never;
    recipe_.shares_its_file = true;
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
    result.fetched = std::move(fetched_);
    result.tests.push_back(std::move(*ran_));
  }

 private:
  TestResult run(const Worker& worker) {
    const auto given = sandbox::MemoryFile::sealed(run_.input);
    const auto files = run_.files.empty() ? nullptr : bundle_of(run_.files, program_->bundle.get());
    Execution ran = fresh_if_near_the_limit(run_.limits, [&](bool fresh) {
      const Fd input = given.reopen();
      return worker.executor.run(*program_, {.limits = run_.limits,
                                             .core = worker.core,
                                             .input = input.get(),
                                             .output_cap = run_.max_output,
                                             .error_cap = run_.max_output,
                                             .kept_output = run_.max_output.count,
                                             .merge_errors = run_.merge_errors,
                                             .is_abandoned = worker.job_abandoned,
                                             .arguments = run_.arguments,
                                             .collect = paths_to_fetch(),
                                             .packed = files ? files->fd() : -1,
                                             .fresh = fresh,
                                             .may_preload = true});
    });
    fetched_ = fetch_files(ran);
    return test_result_of(std::move(ran));
  }

  Words paths_to_fetch() const {
    const std::set<std::string> paths{run_.fetch.begin(), run_.fetch.end()};
    return {paths.begin(), paths.end()};
  }

  static std::vector<File> fetch_files(Execution& ran) {
    std::vector<File> files;
    std::uint64_t room = max_fetched_bytes.count;
    for (const auto& [path, file] : ran.outcome.files) {
      if (file_size(file.get()) > room) {
        ran.verdict = Verdict::OLE;
        ran.detail = "The files to fetch passed their limit of 64 MiB.";
        return {};
      }
      room -= files.emplace_back(File{path, read_all(file.get())}).bytes.size();
    }
    return files;
  }

  Recipe recipe_;
  PlainRun run_;
  std::shared_ptr<const Program> program_;
  std::optional<TestResult> ran_;
  std::vector<File> fetched_;
};

}  // namespace

std::shared_ptr<Grader> plain_run_grader(const Language& language, Source source, PlainRun run) {
  return std::make_shared<PlainRunGrader>(language, std::move(source), std::move(run));
}

}  // namespace judged
