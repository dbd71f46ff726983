#pragma once

#include "judged/graders/test_run.hpp"

namespace judged {

// Runs a manager and its copies of the solution, each in a sandbox of its own, as CMS does.
Pass communicate(const CompiledProblem& compiled, const TestCase& test, const Worker& worker);

}  // namespace judged
