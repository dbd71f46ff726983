#pragma once

#include "judged/engine/executor.hpp"
#include "judged/graders/problem.hpp"

namespace judged::functions {

inline constexpr std::string_view plain_marker = "---RESULT---";

// An evaluator's folder, made ready for one run.
//
// Evaluators print what the solution returned, and that could hold a result of its own. So each run has a
// secret marker, which takes the plain one's place in the package's Python files and in the SDK.
struct Package {
  Program program;  // its file holds the host's settings
  std::string marker;
  // It shows no sign of printing the secret marker, so it must put the plain one together as it runs.
  bool builds_marker{true};
};

Package prepare_package(const Evaluator& evaluator, const std::map<std::string, std::string>& environment);

}  // namespace judged::functions
