#include "judgectl/benchmarks/benchmark.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/fences.hpp"

namespace judged::ctl {

std::optional<Benchmark> benchmark_of(const Row& row) {
  static const std::vector<std::vector<Benchmark>> all{
      evalplus(), humaneval(), mbpp(), livecodebench(), apps_and_taco(), contest_sets(), multipl_e()};
  const auto fits = [&](const Benchmark& each) {
    return std::ranges::all_of(each.telling_keys, [&](const std::string& key) { return row.has(key); }) &&
           (each.looks_like == nullptr || each.looks_like(row));
  };
  for (const std::vector<Benchmark>& forms : all) {
    if (const auto found = std::ranges::find_if(forms, fits); found != forms.end()) return *found;
  }
  return std::nullopt;
}

packages::Draft draft_under(const std::string& host, const std::string& checker, double seconds,
                            int memory_kb) {
  packages::Draft draft{.entry = {{"checker", checker}, {"memory_limit_kb", memory_kb}}};
  set_time_limit(draft, seconds);
  if (!host.empty()) draft.entry["harness"] = host;
  if (is_one_of(host, "asserts evalplus call")) draft.entry["languages"] = Words{"python3"};
  return draft;
}

void set_time_limit(packages::Draft& draft, double seconds) {
  draft.entry.update({{"time_limit_cpu", seconds}, {"time_limit_wall", 2 * seconds + 1}});
}

packages::TestFiles assert_test(const std::string& preamble, const std::string& checks) {
  // Where the checks share the solution's process, as with the first runtimes, an early exit cannot print
  // this.
  const std::string proof = sha256(preamble + checks).substr(0, 24);
  const std::string before = preamble.empty() ? "" : preamble + "\n# The submission runs here.\n";
  return {before + checks + "\n# Proof: " + proof + "\n", "passed " + proof + "\n"};
}

packages::TestFiles call_test(const std::string& function, const std::string& arguments,
                              const std::string& result) {
  return {function + "\n" + arguments + "\n", result + "\n"};
}

std::string python_block(std::string_view code) { return in_fence(trim(code), "python"); }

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
