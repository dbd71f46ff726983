// The gateway's own routes, for those who run it.
#include <algorithm>

#include "base/log.hpp"
#include "gateway/api/dialect.hpp"
#include "gateway/jobs/capacity.hpp"
#include "openapi_text.hpp"

namespace judged::gateway {
namespace {

const http::Clock::time_point process_start = http::Clock::now();

std::size_t local_workers(const std::string& socket) try {
  return ask_capacity(socket).workers;
} catch (const std::runtime_error&) {
  return 0;
}

// Strangers may read the message, so it names no path.
Json health_of(const std::function<void()>& probe, const std::string& message) {
  try {
    probe();
    return {{"status", "ok"}};
  } catch (const std::exception&) {
    return {{"status", "error"}, {"message", message}};
  }
}

http::Response cluster_reply(const ApiCall& call) {
  const QueueDepth depth = call.services.store.depth();
  std::vector<NodeStatus> nodes = call.services.store.nodes();
  if (nodes.empty()) nodes.push_back({"local", {local_workers(call.services.socket), depth.active}});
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

http::Response health_reply(const ApiCall& call) {
  const StorageAlerts alerts = call.storage.alerts();
  const auto probe_disk = [&] {
    if (alerts.contains("disk")) throw std::runtime_error{"full"};
  };
  const auto probe_store = [&] {
    call.services.store.depth();
    if (alerts.size() > alerts.count("disk")) throw std::runtime_error{"amiss"};
  };
  const Json components{
      {"judged", health_of([&] { ask_capacity(call.services.socket); },
                           "judged is down, or refuses this user's jobs.")},
      {"queue", health_of(probe_store, "The job store is out of reach, lost or nearly full.")},
      {"disk", health_of(probe_disk, "The state folder's disk is nearly full.")}};
  const bool ok = std::ranges::all_of(components, [](const Json& one) { return one.at("status") == "ok"; });
  return json_response(200,
                       to_text({{"status", ok ? "ok" : "degraded"},
                                {"version", JUDGED_VERSION},
                                {"uptime", (http::Clock::now() - process_start) / std::chrono::seconds{1}},
                                {"components", components}}));
}

http::Response metrics_reply(const ApiCall& call) {
  try {
    const Capacity capacity = ask_capacity(call.services.socket);
    call.services.metrics.set_compile_cache(capacity.compile_cache_hits, capacity.compile_cache_misses);
  } catch (const std::runtime_error& fault) {
    log::warn(std::string{"the cache's metrics are stale: "} + fault.what());
  }
  return {200,
          {{"Content-Type", "text/plain; version=0.0.4"}},
          call.services.metrics.text(call.services.store.depth())};
}

http::Response openapi_reply(const ApiCall&) { return json_response(200, openapi_text); }

template <http::Response (*reply)(const ApiCall&)>
http::Task<http::Response> probing(ApiCall& call) {
  return call.exchange.off_loop(call.pools.probes, [&call] { return reply(call); });
}

}  // namespace

std::vector<Route> operator_routes() {
  return {{"GET", "/health", probing<health_reply>, Admission::anyone},
          {"GET", "/openapi.json", probing<openapi_reply>, Admission::anyone},
          {"GET", "/metrics", probing<metrics_reply>, Admission::token},
          {"GET", "/v1/cluster", probing<cluster_reply>}};
}

}  // namespace judged::gateway
