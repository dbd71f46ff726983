#pragma once

#include "judged/graders/referee.hpp"

// One test of a program, by whatever the problem judges it with.
namespace judged {

// The compiled programs of a job, and where they run.
struct Cast {
  const Executor* executor{};
  const Problem* problem{};
  std::shared_ptr<const Program> solution;
  std::shared_ptr<const Program> checker;
  std::shared_ptr<const Program> interactor;
};

struct Places {
  Place output;
  Place answer;
};

struct TestRun {
  Verdict verdict{};  // IE only if the problem's checker or interactor failed
  double score{};
  std::string detail;   // which limit or signal it was
  std::string message;  // the checker's
  sandbox::Outcome outcome;
  std::optional<Places> difference;
  std::optional<NextPass> next_pass;
};

// `locate` also finds where a wrong output first differs.
TestRun run_test(const Cast& cast, const TestCase& test, int core, bool locate = false);

// With nobody to check it: a clean exit is OK.
TestRun run_alone(const Cast& cast, const sandbox::MemoryFile& input, int core);

// For the kinds of test: what the program itself earned, and then what a referee says of it.
TestRun result_of(Execution ran);
void apply(Ruling ruling, Verdict if_wrong, TestRun& result);
Ruling ask_checker(const Cast& cast, const TestCase& test, const sandbox::MemoryFile& output, int core);

}  // namespace judged
