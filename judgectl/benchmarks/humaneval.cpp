#include "judgectl/benchmarks/benchmark.hpp"
#include "judgectl/benchmarks/docstring_examples.hpp"

namespace judged::ctl {
namespace {

Task read_humaneval_task(const Row& row) {
  const std::string prompt = row.text("prompt");
  const std::string function = row.text("entry_point");
  packages::Draft draft = has_evalplus_script(row) ? draft_under("asserts", "tokens", 62, roomy_memory_kb)
                                                   : draft_under("asserts", "tokens", 3);
  draft.entry["name"] = function;
  draft.statement = "Submit the whole function `" + function +
                    "`, with its `def` line. The rest of this code is already there.\n\n" +
                    python_block(prompt) + "\n" + how_asserts_are_run() +
                    "The sample repeats those examples of the docstring that are written as code, with any "
                    "mistake that they have.\n";
  draft.tests = {assert_test(prompt, row.text("test") + "\ncheck(" + function + ")")};
  draft.samples = {assert_test(prompt, docstring_checks(prompt, function))};
  return {.draft = std::move(draft), .prompt = prompt, .entry_point = function};
}

}  // namespace

std::vector<Benchmark> humaneval() {
  const Benchmark plain{.name = "HumanEval",
                        .id_key = "task_id",
                        .telling_keys = {"entry_point", "test"},
                        .read = read_humaneval_task,
                        .has_new_rules = true};
  return {as_hugging_face_form(plain), plain};
}

}  // namespace judged::ctl
