#pragma once

#include <optional>
#include <string>

#include "judged/graders/functions/package.hpp"

namespace judged::functions {

struct PrintedResult {
  std::string status;  // empty if there is none
  int hundredths{};
  std::string details{"{}"};  // JSON text, as Python wrote it
  std::string fault;          // why it cannot be used
  bool doubtful{};            // it may not be the evaluator's
};

// Finds the result among the evaluator's lines of output.
class ResultFinder {
 public:
  explicit ResultFinder(const Package& package)
      : marker_{package.marker}, accepts_plain_{package.builds_marker} {}

  void hear_evaluator(std::string_view line);
  // Each frame from the solution.
  void hear_solution(std::string_view line);

  // No later line can change it.
  bool settled() const { return secret_.result.has_value(); }
  std::optional<PrintedResult> result(bool ended_cleanly) const;

 private:
  struct Search {
    int markers{};
    int lines_left{};
    std::optional<PrintedResult> result;

    void hear(std::string_view line, bool is_marker);
  };

  std::string marker_;
  bool accepts_plain_;
  bool solution_said_marker_{};
  Search secret_;
  Search plain_;
};

// What a printed status means, if it is one that tells.
std::optional<Verdict> status_named(std::string_view printed);

}  // namespace judged::functions
