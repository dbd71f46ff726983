#pragma once

#include "base/json.hpp"
#include "model/job.hpp"
#include "model/result.hpp"
#include "model/runtime.hpp"

// The model as JSON, for both sides of the socket. docs/socket-protocol.md describes the fields.
//
// Bytes that need not be text are appended to an attachment, and the JSON holds their number in their place.
namespace judged {

class Fields;

Json encode_job(const Job& job, std::string& attachment);
// Trusts nothing. Throws BadValue, which names the field.
Job decode_job(Fields& fields, std::string_view attachment);

// From `time_limit_cpu`, `time_limit_wall` and `memory_limit_kb`. A CPU limit brings its own default wall
// limit.
Limits read_limits(Fields& fields, Limits otherwise);

// How much of a result is told. Each includes those before it.
enum class Disclosure {
  verdicts,  // all that the submitter of a bank's problem may know
  messages,
  output,
  whole_run,  // with the compiler's streams, and the files that were fetched
};

// Without an attachment, output is told as text.
Json encode_result(const Result& result, Disclosure disclosure, std::string* attachment = nullptr);
// Of what the daemon encoded. Fields beside the result's are passed over.
Result decode_result(const Json& fields, std::string_view attachment = {});

// The fields of `groups` and `evaluator` that a submitter may see, which the ledger stores as they are.
Json encode_breakdown(const Result& result);
void decode_breakdown(const Json& fields, Result& result);

Json encode_runtime(const Runtime& runtime);
Runtime decode_runtime(const Json& fields);
// By the API's name, as under `apis` in a runtime file.
std::map<std::string, ApiListing> read_api_listings(const Fields& apis);

// Neuro OJ's word for a function problem's verdict: "finished" or "error".
std::string end_state_of(Verdict verdict);

// In seconds, rounded up to a millisecond.
Json encode_time(Micros time);

// With these, a Verdict can be put into JSON and got from it as a number can.
void to_json(Json& json, Verdict verdict);
void from_json(const Json& json, Verdict& verdict);

}  // namespace judged
