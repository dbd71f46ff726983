#include "judgectl/benchmarks/task_set.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"

namespace judged::ctl {
namespace {

void read_benchmark_package(const packages::Package& package, const packages::DraftSink& take) {
  const TaskSet tasks{{package.path}};
  std::optional<packages::Draft> latest;  // held back, as the last one carries the note
  Words untested;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    Task task = tasks.load(index);
    if (task.whole_program) {
      throw Refusal{"bad_input", tasks.name() +
                                     "'s tests are compiled with a sample, so a bank cannot hide them. "
                                     "Use `judgectl eval`."};
    }
    packages::Draft& draft = task.draft;
    if (draft.tests.empty()) {
      untested.push_back(tasks.id(index));
      continue;
    }
    if (latest) take(std::move(*latest));
    latest = std::move(draft);
  }
  if (!latest)
    throw Refusal{"bad_input", "No task in " + package.name + " has tests, so none can be judged."};
  if (!untested.empty()) {
    latest->notes.push_back("Left out " + counted(untested.size(), "task") + " of " + package.name +
                            " without usable tests: " + join(untested) + ".");
  }
  for (const std::string& warning : tasks.warnings()) latest->notes.push_back(warning);
  take(std::move(*latest));
}

}  // namespace

packages::Format benchmark_format() { return {"benchmark", TaskSet::is_one, read_benchmark_package}; }

}  // namespace judged::ctl
