#pragma once

#include "judgectl/solve/plan.hpp"
#include "judgectl/solve/transcript.hpp"

namespace judged::ctl {

// The seven tools, for one run on one problem. A failure of the judge throws Interruption.
class JudgeDesk {
 public:
  struct Problem {
    Words languages;
    int submissions{};  // that are left
    std::string text;
  };

  JudgeDesk(std::string socket, const PlannedRun& run, std::string problem_id);

  const std::string& problem_id() const { return problem_id_; }
  Words languages() const;
  // Starts the problem's clock.
  Problem read_problem() const;
  // `told` has the submissions whose results the model has seen.
  Outcome carry_out(const chat::Call& call, const std::set<std::string>& told) const;

 private:
  Json ask(const std::string& op, const Json& arguments) const;
  std::optional<std::string> objection_to(const chat::Call& call) const;
  Json submit(const Json& arguments, const std::set<std::string>& told) const;
  Json judged_reply(const chat::Call& call, const std::set<std::string>& told) const;

  std::string socket_;
  Json caller_;
  std::string problem_id_;
};

}  // namespace judged::ctl
