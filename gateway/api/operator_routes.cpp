// The gateway's own routes, for those who run it.
#include <algorithm>

#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/api/dialect.hpp"
#include "openapi_text.hpp"

namespace judged::gateway {
namespace {

const http::Clock::time_point process_start = http::Clock::now();

// Strangers may read the message, so it names no path.
Json health_of(bool is_well, const std::string& message) {
  if (is_well) return {{"status", "ok"}};
  return {{"status", "error"}, {"message", message}};
}

bool is_in_reach(JobStore& store) try {
  store.depth();
  return true;
} catch (const std::exception&) {
  return false;
}

QueueDepth depth_of_both_queues(const ApiCall& call) {
  QueueDepth depth = call.services.store.depth();
  const QueueDepth live = call.live.depth();
  depth.waiting += live.waiting;
  depth.active += live.active;
  return depth;
}

// Without `nodes`, it tells of this machine alone.
http::Response cluster_reply(const ApiCall& call, std::vector<NodeStatus> nodes, std::size_t local_workers) {
  const QueueDepth depth = depth_of_both_queues(call);
  if (nodes.empty()) nodes.push_back({"local", {local_workers, depth.active}});
  Json told{
      {"queue",
       {{"waiting", depth.waiting}, {"active", depth.active}, {"callbacksOwed", depth.owed_callbacks}}}};
  told["alerts"] = Json::array();
  for (const auto& [name, message] : call.storage.alerts())
    told["alerts"].push_back({{"name", name}, {"message", message}});
  for (const NodeStatus& node : nodes) {
    const char* living = node.load.draining ? "draining" : "up";
    told["nodes"].push_back({{"name", node.name},
                             {"state", node.lost ? "lost" : living},
                             {"workers", node.load.workers},
                             {"active", node.load.active},
                             {"silentMs", node.silence.count()}});
  }
  return json_response(200, to_text(told));
}

http::Response health_reply(const ApiCall& call, const DaemonProbe::Answer& daemon) {
  const StorageAlerts alerts = call.storage.alerts();
  const bool store_is_well = is_in_reach(call.services.store) && alerts.size() == alerts.count("disk");
  const Json components{
      {"judged", health_of(daemon.capacity.has_value(), "judged is down, or refuses this user's jobs.")},
      {"queue", health_of(store_is_well, "The job store is out of reach, lost or nearly full.")},
      {"disk", health_of(!alerts.contains("disk"), "The state folder's disk is nearly full.")}};
  const bool ok = std::ranges::all_of(components, [](const Json& one) { return one.at("status") == "ok"; });
  return json_response(200,
                       to_text({{"status", ok ? "ok" : "degraded"},
                                {"version", JUDGED_VERSION},
                                {"uptime", (http::Clock::now() - process_start) / std::chrono::seconds{1}},
                                {"components", components}}));
}

http::Response metrics_reply(const ApiCall& call, const DaemonProbe::Answer& daemon) {
  if (const auto& capacity = daemon.capacity) {
    call.services.metrics.set_compile_cache(capacity->compile_cache_hits, capacity->compile_cache_misses);
  } else {
    log::warn("the cache's metrics are stale: " + daemon.fault);
  }
  return {200,
          {{"Content-Type", "text/plain; version=0.0.4"}},
          call.services.metrics.text(depth_of_both_queues(call))};
}

template <http::Response (*reply)(const ApiCall&, const DaemonProbe::Answer&)>
http::Task<http::Response> probing(ApiCall& call) {
  const DaemonProbe::Answer daemon = co_await call.daemon_probe.ask(call.exchange);
  co_return co_await call.exchange.off_loop(call.pools.probes, [&] { return reply(call, daemon); });
}

http::Task<http::Response> describe_cluster(ApiCall& call) {
  const std::vector<NodeStatus> nodes =
      co_await call.exchange.off_loop(call.pools.probes, [&] { return call.services.store.nodes(); });
  DaemonProbe::Answer daemon;
  if (nodes.empty()) daemon = co_await call.daemon_probe.ask(call.exchange);
  const std::size_t workers = daemon.capacity ? daemon.capacity->workers : 0;
  co_return co_await call.exchange.off_loop(call.pools.probes,
                                            [&] { return cluster_reply(call, nodes, workers); });
}

http::Task<http::Response> describe_api(ApiCall&) { co_return json_response(200, openapi_text); }

}  // namespace

Json explain_own_error(const http::Exchange& exchange, const http::Rejection& rejection) {
  std::string name = replace_all(http::reason_phrase(rejection.status), " ", "_");
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  Json body{{"statusCode", rejection.status},
            {"error", name},
            {"message", rejection.what()},
            {"timestamp", iso_time(time_now())},
            {"path", exchange.request.target}};
  if (const auto id = exchange.reply_headers.find("X-Request-ID"); id != exchange.reply_headers.end())
    body["requestId"] = id->second;
  return body;
}

std::vector<Route> operator_routes() {
  return {{"GET", "/health", probing<health_reply>, Admission::anyone},
          {"GET", "/openapi.json", describe_api, Admission::anyone},
          {"GET", "/metrics", probing<metrics_reply>, Admission::token},
          {"GET", "/v1/cluster", describe_cluster}};
}

}  // namespace judged::gateway
