#include "judgectl/benchmarks/benchmark.hpp"

namespace judged::ctl {
namespace {

// The first lines of those functions and classes of the reference solution that the checks call.
std::string called_signatures(const std::string& solution, const std::string& checks) {
  std::string signatures;
  for (const std::string& line : split(solution, "\r\n")) {
    if (!line.starts_with("def ") && !line.starts_with("class ")) continue;
    const Words words = split(line, " \t(:");
    if (words.size() < 2 || checks.find(words[1] + "(") == std::string::npos) continue;
    const std::size_t end = line.starts_with("def ") ? line.find(')') : line.find(':') - 1;
    if (end < line.size()) signatures += line.substr(0, end + 1) + ": ...\n";
  }
  return signatures;
}

Task read_mbpp_task(const Row& row) {
  const Words asserts = row.texts("test_list");
  const bool has_script = row.has("test");
  packages::Draft draft = has_script ? draft_under("asserts", "tokens", 62, roomy_memory_kb)
                                     : draft_under("asserts", "tokens", 10);
  if (asserts.empty()) return {std::move(draft)};
  Words setup_lines = row.has("test_imports") ? row.texts("test_imports") : Words{};
  setup_lines.push_back(row.text_or_empty("test_setup_code"));
  std::string setup{trim(replace_all(join(setup_lines, "\n"), "\r\n", "\n"))};
  if (!setup.empty()) setup += '\n';
  const std::string checks = setup + join(asserts, "\n");
  const std::string names = called_signatures(row.text_or_empty("code"), checks);
  const Words first_signature = split(names, " (:");
  const std::string function = first_signature.size() > 1 ? first_signature[1] : "";
  // The script has more names than the function's, so a prompt says which that is.
  draft.tests = {has_script ? assert_test(function.empty() ? "" : "def " + function + "(): ...",
                                          setup + row.text("test"))
                            : assert_test("", checks)};

  draft.statement = row.text(row.has("prompt") ? "prompt" : "text") + "\n\n";
  if (!names.empty()) draft.statement += "Submit Python code that defines:\n\n" + python_block(names) + "\n";
  // The text alone leaves the types open, so the set's custom is to show an assert. The others stay hidden.
  if (asserts.size() > 1) {
    draft.samples = {assert_test("", setup + asserts.front())};
    draft.statement += "For example:\n\n" + python_block(setup + asserts.front()) + "\n";
  }
  draft.statement += how_asserts_are_run();
  return {.draft = std::move(draft), .entry_point = function};
}

}  // namespace

std::vector<Benchmark> mbpp() {
  const Benchmark plain{.name = "MBPP",
                        .id_key = "task_id",
                        .telling_keys = {"test_list"},
                        .read = read_mbpp_task,
                        .test_keys = "test_imports test_setup_code",
                        .has_new_rules = true};
  Benchmark plus = as_hugging_face_form(plain);
  plus.telling_keys.emplace_back("test");
  plus.looks_like = nullptr;
  return {plus, plain};
}

}  // namespace judged::ctl
