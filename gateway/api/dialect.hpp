#pragma once

#include "gateway/api/daemon_probe.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "gateway/live/live_queue.hpp"
#include "gateway/store/storage_watch.hpp"
#include "http/server.hpp"

// What the file of an outside API has to give, and what it is given.
namespace judged::gateway {

// Threads for what would block the event loop. They are kept apart so that one kind of wait delays no other.
struct BlockingPools {
  http::BlockingPool intake{16};  // to parse and store a job; as many share one sync
  http::BlockingPool lookups{8};  // to read the store
  http::BlockingPool probes{4};   // to ask the store and the disk how they are
};

struct Dialect;

// A request that has been let in.
struct ApiCall {
  http::Exchange& exchange;
  const JobServices& services;
  const StorageWatch& storage;
  BlockingPools& pools;
  DaemonProbe& daemon_probe;
  LiveQueue& live;
  Correlation correlation;
  const Dialect* dialect{};
  std::string caller;                  // stands for its token, and is empty without tokens
  std::vector<std::string> wildcards;  // what each `*` of the route's path matched

  // One of the dialect's defaults, as the operator has set it.
  double default_of(const std::string& field) const;
};

enum class Admission { anyone, token, token_and_rate_limit };

struct Route {
  std::string method;  // GET also takes HEAD
  std::string path;
  // Runs on the event loop. It may throw an http::Rejection, or BadValue or a protocol::Refusal for a 400.
  http::Task<http::Response> (*answer)(ApiCall& call);
  Admission admission = Admission::token_and_rate_limit;
};

struct Dialect {
  std::vector<Route> routes;
  // The JSON body of an error on one of these routes. Null is none, unless a WaitingReply has begun.
  Json (*explain)(const http::Exchange& exchange, const http::Rejection& rejection);
  bool forgives_stray_slashes{};           // as in //v1/judge/
  std::string name;                        // for metrics and --default
  std::map<std::string, double> defaults;  // of the limits that a request may leave out, by their fields
  int try_again_status{};                  // in place of 429 and 503, if its clients retry on no other
};

inline double ApiCall::default_of(const std::string& field) const { return dialect->defaults.at(field); }

// Those in dialects/.
std::vector<Dialect> all_dialects();
// For monitoring.
std::vector<Route> operator_routes();
// The shape of an error on the gateway's own routes.
Json explain_own_error(const http::Exchange& exchange, const http::Rejection& rejection);
// What a caller is told of the exception that is being handled.
http::Rejection rejection_for_current_exception();

inline http::Response json_response(int status, std::string text) {
  return {status, {{"Content-Type", "application/json"}}, std::move(text)};
}

}  // namespace judged::gateway
