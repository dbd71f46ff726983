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
};

// A job that a worker has taken.
struct Assignment {
  const StoredJob& job;
  Fields request;
  protocol::Client& daemon;
  const std::vector<std::string>& languages;  // those that the daemon has on
  const JobServices& services;
};

struct JobKind {
  // Throws BadValue. Returns the URLs, other than the finish callback's, that the job would call.
  std::vector<std::string> (*check)(const Fields& request);
  // Throws what protocol::Client throws.
  StoredResult (*run)(const Assignment& assignment);
  // The finish body, without its verdict, of a job that could not be judged.
  Json (*blank_result)(const Fields& request);
};

extern const JobKind oj_kind;
extern const JobKind benchmark_kind;
extern const JobKind match_kind;

Json blank_oj_result(const Fields& request);

// Botzone's verdict for a fault of the judge or of a checker.
inline constexpr const char* system_error_name = "SE";

inline const JobKind& kind_of(const std::string& type, const Fields& request) {
  if (type == match_type) return match_kind;
  return request.value("judgeMode") == "benchmark" ? benchmark_kind : oj_kind;
}

}  // namespace judged::gateway
