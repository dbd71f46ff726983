#pragma once

#include "judged/graders/test_run.hpp"

namespace judged {

// Runs the solution and the interactor against each other.
Pass interact(const CompiledProblem& compiled, const TestCase& test, const Worker& worker);

}  // namespace judged
