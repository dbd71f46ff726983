// HumanEval+ and MBPP+. runtimes/python3/lib/judged_checks/evalplus_rules.py has their rules.
#include <fmt/core.h>

#include "judgectl/benchmarks/benchmark.hpp"
#include "judgectl/benchmarks/docstring_examples.hpp"

namespace judged::ctl {
namespace {

constexpr double seconds_for_a_run = 62;

// The inputs stay as Python wrote them.
packages::TestFiles evalplus_test(const Row& row, const std::string& inputs_key) {
  if (!row.raw(inputs_key).starts_with('[') && row.raw(inputs_key) != "{}")
    throw BadRow{in_quotes(inputs_key) + " must be a list of argument lists"};
  return {fmt::format(R"({{"task_id":{},"entry_point":{},"reference":{},"atol":{},"inputs":{}}})"
                      "\n",
                      to_text(row.text("task_id")), to_text(row.text("entry_point")),
                      to_text(row.text("prompt") + row.text("canonical_solution")), row.number("atol"),
                      row.raw(inputs_key) == "{}" ? "[]" : row.raw(inputs_key)),
          std::string{"passed\n"}};
}

bool is_of_mbpp(const Row& row) { return row.unwrapped("task_id").starts_with("Mbpp/"); }

// MBPP+'s prompt is a docstring that ends with an assert.
std::string asserts_in(const std::string& prompt) {
  Words lines = split(prompt, "\r\n");
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("assert "); });
  return join(lines, "\n");
}

Task read_evalplus_task(const Row& row) {
  const std::string prompt = row.text("prompt");
  const std::string function = row.text("entry_point");
  packages::Draft draft = draft_under("evalplus", "tokens", seconds_for_a_run, roomy_memory_kb);
  draft.entry["name"] = function;
  draft.tests = {evalplus_test(row, "base_input"), evalplus_test(row, "plus_input")};
  draft.statement = "Submit Python code that defines `" + function +
                    "`, with all the imports and helpers that it needs. A call may take 4 s.\n\n" +
                    python_block(prompt) + "\n" + how_asserts_are_run();
  draft.samples = {
      assert_test("", is_of_mbpp(row) ? asserts_in(prompt) : docstring_checks(prompt, function))};
  return {.draft = std::move(draft), .prompt = prompt, .entry_point = function};
}

}  // namespace

std::vector<Benchmark> evalplus() {
  const Benchmark humaneval_plus{.name = "HumanEval+",
                                 .id_key = "task_id",
                                 .telling_keys = {"plus_input"},
                                 .read = read_evalplus_task,
                                 .test_keys = "base_input test assertion",
                                 .id_prefix = "HumanEval",
                                 .has_base_score = true,
                                 .has_new_rules = true};
  Benchmark mbpp_plus = humaneval_plus;
  mbpp_plus.name = "MBPP+";
  mbpp_plus.id_prefix = "MBPP";
  mbpp_plus.looks_like = is_of_mbpp;
  return {mbpp_plus, humaneval_plus};
}

bool has_evalplus_script(const Row& row) {
  return row.raw("test").find("import numpy") != std::string_view::npos ||
         row.raw("test").find("def _poly(") != std::string_view::npos;
}

Benchmark as_hugging_face_form(Benchmark plain) {
  plain.id_prefix = plain.name;
  plain.name += "+ (Hugging Face)";
  plain.looks_like = has_evalplus_script;
  plain.warning =
      "This form's test scripts are looser than EvalPlus's harness, and some are faulty. "
      "HumanEvalPlus.jsonl.gz and "
      "MbppPlus.jsonl.gz give EvalPlus's figures.";
  return plain;
}

}  // namespace judged::ctl
