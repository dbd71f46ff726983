#pragma once

#include "judged/graders/test_run.hpp"
#include "judged/graders/test_supply.hpp"

namespace judged {

// A solution, and the tests to run it on.
struct Batch {
  std::shared_ptr<const Problem> problem;
  Recipe solution;
  TestSupply tests;
  PreparedTests* prepared{};
  std::vector<Verdict> failure_priority;
  Checking checking{};
  bool every_test{};          // also those that a failure has made needless
  std::size_t kept_output{};  // of the start of each test's output, and of the end of its errors
  // Both ends of both streams are kept, and the tests run one by one, so that the first failure is told at
  // once.
  bool is_trial{};
};

// Runs the tests side by side, each against its answer, a checker or an interactor, and scores them.
std::shared_ptr<Grader> batch_grader(Batch batch);

}  // namespace judged
