#pragma once

#include "judged/engine/grader.hpp"
#include "model/job.hpp"

namespace judged {

// Runs the program once, and gives all that it wrote as the result's one test.
std::shared_ptr<Grader> plain_run_grader(const Language& language, Source source, PlainRun run);

}  // namespace judged
