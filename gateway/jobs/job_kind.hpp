#pragma once

#include "gateway/jobs/request_fields.hpp"
#include "gateway/outgoing/callbacks.hpp"
#include "protocol/client.hpp"

namespace judged::gateway {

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
};

// A job that a worker has taken.
struct Assignment {
  const StoredJob& job;
  RequestFields request;
  protocol::Client& daemon;
  const std::vector<std::string>& languages;  // those that the daemon has on
  const JobServices& services;
};

struct JobKind {
  // Throws an http::Rejection. Returns the URLs, other than the finish callback's, that the job would call.
  std::vector<std::string> (*check)(const RequestFields& request);
  // Throws what protocol::Client throws.
  StoredResult (*run)(const Assignment& assignment);
  // The finish body, without its verdict, of a job that could not be judged.
  Json (*blank_result)(const RequestFields& request);
};

extern const JobKind oj_kind;
extern const JobKind match_kind;

inline const JobKind& kind_of(const std::string& type) { return type == oj_type ? oj_kind : match_kind; }

}  // namespace judged::gateway
