#pragma once

#include "gateway/api/daemon_probe.hpp"
#include "gateway/jobs/job_kind.hpp"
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

// A request that has been let in.
struct ApiCall {
  http::Exchange& exchange;
  const JobServices& services;
  const StorageWatch& storage;
  BlockingPools& pools;
  DaemonProbe& daemon_probe;
  Correlation correlation;
  std::string caller;                  // stands for its token, and is empty without tokens
  std::vector<std::string> wildcards;  // what each `*` of the route's path matched
};

enum class Admission { anyone, token, token_and_rate_limit };

struct Route {
  std::string method;  // GET also takes HEAD
  std::string path;
  // Runs on the event loop. It may throw an http::Rejection, or BadValue for a 400.
  http::Task<http::Response> (*answer)(ApiCall& call);
  Admission admission = Admission::token_and_rate_limit;
};

struct Dialect {
  std::vector<Route> routes;
  // The JSON body of an error on one of these routes.
  Json (*explain)(const http::Exchange& exchange, const http::Rejection& rejection);
  bool forgives_stray_slashes{};  // as in //v1/judge/
};

// Those in dialects/. The first one's errors also serve the gateway's own routes, and paths that none has.
std::vector<Dialect> all_dialects();
// For monitoring.
std::vector<Route> operator_routes();

inline http::Response json_response(int status, std::string text) {
  return {status, {{"Content-Type", "application/json"}}, std::move(text)};
}

}  // namespace judged::gateway
