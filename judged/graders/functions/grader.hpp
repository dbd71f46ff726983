#pragma once

#include "judged/engine/grader.hpp"
#include "judged/engine/outgoing.hpp"
#include "judged/graders/problem.hpp"

namespace judged::functions {

// How evaluators reach language models.
struct LlmAccess {
  Outgoing& outgoing;
  const Words& models;  // that the config allows
};

// Runs the problem's evaluator, which calls the solution's functions and gives the score.
std::shared_ptr<Grader> grader(std::shared_ptr<const Problem> problem, Recipe solution, LlmAccess llm);

}  // namespace judged::functions
