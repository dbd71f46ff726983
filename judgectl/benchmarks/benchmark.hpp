#pragma once

#include <functional>

#include "judgectl/benchmarks/row.hpp"
#include "packages/draft.hpp"

namespace judged::ctl {

struct Task {
  packages::Draft draft;    // without tests if the set has none for it
  std::string prompt;       // the code that a sample's `completion` continues
  std::string own_checker;  // the set's rule, where that is too loose for a bank
  std::string entry_point;
  std::string language;  // the only one that its samples may have, if there is one
  // For tests that are compiled with the sample.
  std::function<std::string(const std::string& code)> whole_program;
};

struct Benchmark {
  enum class Repeats { refused, numbered, merged };  // what becomes of rows that have the same id

  std::string name;
  std::string id_key;  // without one, a task's id is its position
  Words telling_keys;  // a row that has all these is of this set
  Task (*read)(const Row&){};
  std::string test_keys;  // with spaces between: the others that hold tests, or that its harness ignores
  std::string id_prefix;  // which a sample may leave out; the name, unless it is given
  bool (*looks_like)(const Row&){};  // where the keys do not tell
  Repeats repeats{};
  bool takes_any_language{};
  bool has_base_score{};  // of the first test alone
  bool has_new_rules{};   // so that results from before checks were separated no longer hold
  std::string warning;
  std::string usual_breakdown;
  // Of a set that has tests in rows of their own, with problem_id, input and output.
  std::size_t (*further_tests_wanted)(const Row&){};
};

// Each set that has more than one form gives them in the order in which they are tried.
std::vector<Benchmark> evalplus();
std::vector<Benchmark> humaneval();
std::vector<Benchmark> mbpp();
std::vector<Benchmark> livecodebench();
std::vector<Benchmark> apps_and_taco();
std::vector<Benchmark> contest_sets();
std::vector<Benchmark> multipl_e();

// The set that has such rows, if any.
std::optional<Benchmark> benchmark_of(const Row& row);

// Among the files of a draft that has a checker of its own.
inline constexpr const char* python_checker_path = "checker/check.py";

// For sets whose harnesses have this limit, or none.
inline constexpr int roomy_memory_kb = 4 << 20;

// A draft that is judged under one of Python's hosts, or without one as a plain program.
packages::Draft draft_under(const std::string& host, const std::string& checker, double seconds,
                            int memory_kb = 1 << 20);
void set_time_limit(packages::Draft& draft, double seconds);

// For the two forms of HumanEval+ and MBPP+ on Hugging Face, whose checks are one script.
Benchmark as_hugging_face_form(Benchmark plain);
bool has_evalplus_script(const Row& row);

// A test for the host `asserts`.
packages::TestFiles assert_test(const std::string& preamble, const std::string& checks);
// A test for the host `call`. Each line of `arguments` is JSON.
packages::TestFiles call_test(const std::string& function, const std::string& arguments,
                              const std::string& result);

// Parts of statements.
std::string python_block(std::string_view code);
std::string how_asserts_are_run();
std::string how_to_answer(const std::string& function, const std::string& starter_code);

}  // namespace judged::ctl
