#pragma once

#include "judged/graders/scoring.hpp"
#include "judged/graders/test_run.hpp"

namespace judged {

// Runs the problem's scorer as Kattis runs a custom grader. Throws an AuthorsFault if it gives no score.
Standing ask_scorer(const CompiledProblem& compiled, const Group& group, const std::vector<Standing>& parts,
                    const Worker& worker);

}  // namespace judged
