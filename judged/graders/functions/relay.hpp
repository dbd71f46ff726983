#pragma once

#include "judged/graders/functions/grader.hpp"
#include "judged/graders/functions/result.hpp"
#include "judged/graders/functions/solution_side.hpp"

namespace judged::functions {

// What happened in one run of an evaluator.
struct Evaluation {
  std::optional<PrintedResult> result;
  bool out_of_time{};
  std::string evaluator_ending;  // empty if it was clean
  std::string output;            // the ends of its two streams
  std::string error;
  SolutionSide::Record solution;
};

// Runs the problem's evaluator against `solution`, and passes frames between the two until it ends.
Evaluation evaluate(const Problem& problem, const Program& solution, LlmAccess llm, const Worker& worker);

}  // namespace judged::functions
