#pragma once

#include "base/json.hpp"
#include "judged/bank/problem.hpp"
#include "judged/engine/engine.hpp"
#include "judged/ledger/ledger.hpp"
#include "judged/service/exchange.hpp"
#include "model/codec.hpp"

// Results as the tools give them.
namespace judged {

Json describe(const Problem& problem);
// Of its first failure, or else of its slowest sample. `first_sample` is the number of its first test, if its
// tests are checked samples.
Json describe_trial(const Result& result, std::optional<std::size_t> first_sample);

// Shows a job's progress, and answers with its result. Holds its place in the queue until then.
JobListener listener_for(const std::shared_ptr<Responder>& responder, std::shared_ptr<void> place,
                         std::function<protocol::Message(const Result&)> reply_to);

// Adds as much of a statement from `offset` on as fits a tool's result.
void add_page(Json& reply, std::string_view text, std::size_t offset);

// Cuts points, failed_summary, ie_points and compile_output until the reply fits a tool's result.
Json fitted(Json reply);

// The fields of a result's log line.
Json result_fields(const Submission& submission, const Result& result);

// The final status and the score.
Json standing(const Result& result);

}  // namespace judged
