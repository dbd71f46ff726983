#pragma once

#include "base/fields.hpp"
#include "base/json.hpp"
#include "gateway/dialects/judge0_submission.hpp"
#include "gateway/store/job_store.hpp"

// A submission as JSON. The store holds a record of it, first as its job's request and then as the result.
// A record has all the attributes that a caller may ask for, with bytes in base64.
namespace judged::gateway::judge0 {

std::string encode_record(const Submission& submission);
// Throws BadValue.
Submission decode_record(const Fields& record);
Json finished_record(const Fields& record, const Outcome& outcome);

// What a caller wants to be told of a submission.
struct View {
  Words fields;
  bool in_base64{};
};

const Words& all_fields();
const Words& default_fields();

// Without base64 its strings need not be UTF-8.
Json show(const JobStatus& job, const View& view);
// The internal error that stands for one which the store has lost.
Json show_lost(const std::string& token, const View& view);
std::string callback_body(const JobStatus& job);

Json encode_status(Status status);
// Such as "5.0" and "0.012".
std::string seconds_text(double seconds);

}  // namespace judged::gateway::judge0
