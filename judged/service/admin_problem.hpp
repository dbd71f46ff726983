#pragma once

#include "judged/service/core.hpp"
#include "protocol/refusal.hpp"

namespace judged {

// As Core::problem, but worded for an admin, who may be told what is wrong with the bank.
inline std::shared_ptr<const Problem> problem_for_admin(const Core& core, const std::string& id) {
  const auto found = core.bank()->find(id);
  if (!found) {
    throw protocol::Refusal{"not_found", "The bank has no problem " + in_quotes(id) + ". Check " +
                                             core.config.bank.problems_file.string() +
                                             ", then run `judgectl reload`."};
  }
  if (!found->problem)
    throw protocol::Refusal{"broken_problem", "The problem " + in_quotes(id) + " is broken: " + found->fault};
  return found->problem;
}

}  // namespace judged
