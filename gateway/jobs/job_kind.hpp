#pragma once

#include "gateway/jobs/job_fields.hpp"
#include "gateway/outgoing/callbacks.hpp"
#include "protocol/client.hpp"

namespace judged::gateway {

// The most that a call to a compatible API, /v1/run or /v1/batch may have.
struct Maxima {
  Micros run_time;
  Bytes memory;
  Bytes output;  // of each stream
};

// Who may list Judge0's submissions, and whether they may also delete them.
struct Judge0Rights {
  std::set<std::string> user_token_hashes;
  bool may_delete{};
};

// What the jobs of one gateway share.
struct JobServices {
  std::string socket;
  std::int64_t match_seconds{};
  StoreLimits limits;
  const http::AddressGuard& guard;
  JobStore& store;
  Metrics& metrics;
  Tracer& tracer;
  Callbacks& callbacks;
  Maxima maxima;
  Judge0Rights judge0;
};

// A job that a worker has taken.
struct Assignment {
  const StoredJob& job;
  Fields request;
  protocol::Client& daemon;
  const std::vector<std::string>& languages;  // those that the daemon has on
  const JobServices& services;
};

// Its kind's blank_result, with the verdict SE.
Json botzone_failure(const StoredJob& job, const Fields& request, const std::string& reason);

struct JobKind {
  // For POST /v1/judge. Throws BadValue. Returns the URLs, other than the finish callback's, that the job
  // would call.
  std::vector<std::string> (*check)(const Fields& request);
  // Throws what protocol::Client throws.
  StoredResult (*run)(const Assignment& assignment);
  // The finish body, without its verdict, of a job that could not be judged.
  Json (*blank_result)(const Fields& request);
  // The whole result of such a job.
  Json (*failed_result)(const StoredJob& job, const Fields& request,
                        const std::string& reason) = botzone_failure;
};

extern const JobKind oj_kind;
extern const JobKind benchmark_kind;
extern const JobKind match_kind;
extern const JobKind judge0_kind;

Json blank_oj_result(const Fields& request);

// Botzone's verdict for a fault of the judge or of a checker.
inline constexpr const char* system_error_name = "SE";

inline const JobKind& kind_of(const std::string& type, const Fields& request) {
  if (type == match_type) return match_kind;
  if (type == judge0_type) return judge0_kind;
  return request.value("judgeMode") == "benchmark" ? benchmark_kind : oj_kind;
}

}  // namespace judged::gateway
