#pragma once

#include "base/json.hpp"
#include "judged/bank/problem.hpp"
#include "judged/graders/trial.hpp"
#include "judged/ledger/ledger.hpp"
#include "model/codec.hpp"

// Results as the tools give them.
namespace judged {

Json describe(const Problem& problem);
Json describe(const Trial& trial);

// Cuts points, failed_summary, ie_points and compile_output until the reply fits a tool's result.
Json fitted(Json reply);

// The fields of a result's log line.
Json result_fields(const Submission& submission, const Result& judgement);

// The final status and the score.
Json standing(const Result& judgement);

}  // namespace judged
