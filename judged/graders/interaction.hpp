#pragma once

#include "judged/graders/test_run.hpp"

namespace judged {

// Runs the solution and the interactor against each other.
TestRun interact(const Cast& cast, const TestCase& test, int core);

}  // namespace judged
