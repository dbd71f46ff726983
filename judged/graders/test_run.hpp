#pragma once

#include "judged/engine/grader.hpp"
#include "judged/engine/lru.hpp"
#include "judged/graders/referee.hpp"

// One test of a program, by whatever the problem judges it with.
namespace judged {

// What a host has made of a test, by the test's hash.
using PreparedTests = Lru<std::shared_ptr<const sandbox::MemoryFile>>;

struct CompiledProblem {
  const Problem* problem{};
  std::shared_ptr<const Program> solution;
  std::shared_ptr<const Program> checker;
  std::shared_ptr<const Program> interactor;
  std::shared_ptr<const Program> scorer;
  PreparedTests* prepared{};
};

enum class Checking {
  verdict,
  with_difference,  // also finds where a wrong output first differs
  explained,        // the same, even where a custom checker decides
  own_answer,       // runs no solution, and gives the checker the answer
  none,             // a clean exit is OK
};

TestResult run_test(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
                    Checking checking);

// One run of the solution, and what a referee made of it. The verdict is IE only if the referee failed.
struct Pass : Execution {
  double score{};
  std::string message;
  std::optional<Difference> difference;
  std::optional<NextPass> next_pass;

  void apply(Ruling ruling);
};

Ruling ask_checker(const CompiledProblem& compiled, const TestCase& test, const sandbox::MemoryFile& output,
                   const Worker& worker);

}  // namespace judged
