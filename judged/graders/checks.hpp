#pragma once

#include "judged/graders/test_run.hpp"

// A test whose checks are code. They run in one sandbox, and call the solution in another, which never holds
// the test. What they print is the test's output.
namespace judged {

bool is_checked_apart(const CompiledProblem& compiled);

// The time and memory are the solution's. The verdict is IE if the checks cannot run, whatever the solution.
Execution run_checks(const CompiledProblem& compiled, const TestCase& test, const Worker& worker, bool fresh,
                     const std::function<void(const Reader&)>& read_output);

}  // namespace judged
