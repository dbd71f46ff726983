#include "judgectl/benchmarks/benchmark.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace judged::ctl {

std::optional<Benchmark> benchmark_of(const Row& row) {
  for (const Benchmark& each : {humaneval(), mbpp(), livecodebench(), apps()}) {
    if (std::ranges::all_of(each.telling_keys, [&](const std::string& key) { return row.has(key); }))
      return each;
  }
  return std::nullopt;
}

packages::Draft draft_under(const std::string& host, const std::string& checker, double seconds) {
  packages::Draft draft{.entry = {{"harness", host},
                                  {"checker", checker},
                                  {"time_limit_cpu", seconds},
                                  {"time_limit_wall", 2 * seconds + 1},
                                  {"memory_limit_kb", 1 << 20}}};
  if (host != "script") draft.entry["languages"] = Words{"python3"};
  return draft;
}

packages::TestFiles assert_test(const std::string& preamble, const std::string& checks) {
  // Only who has read the test can print this. A random one would make each import a different problem.
  const std::string proof = sha256(preamble + checks).substr(0, 24);
  const std::string before = preamble.empty() ? "" : preamble + "\n# The submission runs here.\n";
  return {before + checks + "\n# Proof: " + proof + "\n", "passed " + proof + "\n"};
}

packages::TestFiles call_test(const std::string& function, const std::string& arguments,
                              const std::string& result) {
  return {function + "\n" + arguments + "\n", result + "\n"};
}

std::string python_block(std::string_view code) {
  std::string fence = "```";
  while (code.find(fence) != std::string_view::npos) fence += '`';
  return fence + "python\n" + std::string{trim(code)} + "\n" + fence + "\n";
}

std::string how_asserts_are_run() {
  return "Read no input: what you print is ignored. A test's input is Python code that runs after yours, so "
         "you can try your own `assert` lines as the input of `run_test`.\n";
}

std::string how_to_answer(const std::string& function, const std::string& starter_code) {
  const std::string start = trim(starter_code).empty() ? "" : "\n" + python_block(starter_code);
  if (function.empty()) return "\n\n## Answer\n\nRead standard input and write standard output.\n" + start;
  return "\n\n## Answer\n\nSubmit Python code that defines `" + function +
         "` and returns the result from it. Read no input: what you print is ignored. A test's input is the "
         "function's name, then one JSON argument on each line; its output is the result as JSON.\n" +
         start;
}

}  // namespace judged::ctl
