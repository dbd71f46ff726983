#include "gateway/api/routes.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/jobs/capacity.hpp"
#include "openapi_text.hpp"

namespace judged::gateway {
namespace {

using http::Rejection;

constexpr std::size_t max_body_bytes = 110U << 20U;

http::Response json_response(int status, std::string text) {
  return {status, {{"Content-Type", "application/json"}}, std::move(text)};
}

void require_method(const http::RequestHead& request, const std::string& method) {
  const bool takes_head = method == "GET";
  if (request.method == method || (takes_head && request.method == "HEAD")) return;
  throw Rejection{405,
                  "This route takes only " + method + (takes_head ? " and HEAD." : "."),
                  {{"Allow", takes_head ? "GET, HEAD" : method}}};
}

// Names are checked when they are called, as they may resolve differently by then.
void refuse_evident_private_address(const http::AddressGuard& guard, const std::string& text) {
  const http::Url url = http::Url::parse(text);
  try {
    if (auto addresses = http::evident_addresses(url.host); !addresses.empty())
      guard.permitted(url, std::move(addresses));
  } catch (const http::ForbiddenAddress& fault) {
    throw Rejection{400, std::string{fault.what()} + ". A callback or webhook there needs --allow-callback."};
  }
}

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

}  // namespace

Routes::Routes(const JobServices& services, const AccessRules& rules, const StorageWatch& storage,
               const StoreLimits& limits)
    : services_{services},
      access_{rules},
      storage_{storage},
      max_job_bytes_{std::min(max_body_bytes, limits.queued_bytes())} {}

http::Service Routes::service() {
  return {std::bind_front(&Routes::handle, this), std::bind_front(&Routes::explain, this)};
}

void Routes::handle(http::Exchange& exchange) try {
  const http::RequestHead& request = exchange.request;
  const Correlation correlation = read_correlation(request);
  exchange.reply_headers["X-Request-ID"] = correlation.request_id;
  if (access_.handle_cors(exchange)) return;
  const std::string path = request.path();
  if (path == "/health" || path == "/openapi.json") {
    require_method(request, "GET");
    return exchange.respond(path == "/health" ? health() : json_response(200, openapi_text));
  }
  const std::string caller = access_.authenticate(exchange);
  if (path == "/metrics") {
    require_method(request, "GET");
    return exchange.respond(metrics());
  }
  if (path == "/v1/cluster") {
    require_method(request, "GET");
    access_.count_request(caller);
    return exchange.respond(cluster());
  }
  const std::vector<std::string> parts = split(path, "/");
  const bool asks_status = parts.size() == 4 && parts[3] == "status";
  if ((parts.size() != 2 && !asks_status) || parts[0] != "v1" || parts[1] != "judge")
    throw Rejection{404, "There is no route " + in_quotes(path) + ". /openapi.json lists them."};
  require_method(request, asks_status ? "GET" : "POST");
  access_.count_request(caller);
  exchange.respond(asks_status ? status(parts[2]) : submit(exchange.read_body(max_job_bytes_), correlation));
} catch (const StoreUnavailable&) {
  throw Rejection{
      503, "This node cannot reach Redis. Ask again later, or another node.", {{"Retry-After", "5"}}};
}

std::string Routes::explain(const http::Exchange& exchange, const Rejection& rejection) const {
  services_.metrics.request_rejected(rejection.status);
  if (rejection.status == 500) log::warn(std::string{"a request failed: "} + rejection.what());
  std::string name = replace_all(http::reason_phrase(rejection.status), " ", "_");
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  Json body{{"statusCode", rejection.status},
            {"error", name},
            {"message", rejection.what()},
            {"timestamp", iso_time(time_now())},
            {"path", exchange.request.target}};
  if (const auto id = exchange.reply_headers.find("X-Request-ID"); id != exchange.reply_headers.end())
    body["requestId"] = id->second;
  return to_text(body);
}

http::Response Routes::submit(std::string body, const Correlation& correlation) const {
  Job job{.id = random_token(),
          .request = std::move(body),
          .correlation = correlation,
          .accepted_at = time_now()};
  {
    const Json request = parse_request(job.request);
    const RequestFields fields{request};
    job.type = fields.choice("type", {oj_type, match_type});
    std::vector<std::string> urls = kind_of(job.type).check(fields);
    job.finish_url = fields.callback_url("finish");
    if (fields.has("callback") && job.finish_url.empty())
      fields.section("callback").reject("finish", "a URL, unless callback is left out");
    if (!job.finish_url.empty()) urls.push_back(job.finish_url);
    for (const std::string& url : urls) refuse_evident_private_address(services_.guard, url);
  }
  std::string obstacle =
      "The queue is full: the gateway holds as much as --max-queue or --max-stored-mb allows.";
  try {
    if (services_.store.add(job))
      return json_response(202, to_text({{"message", "The job is queued."}, {"jobId", job.id}}));
  } catch (const std::runtime_error& fault) {
    log::warn(std::string{"cannot store a job: "} + fault.what());
    obstacle = "The job could not be stored; the gateway's log has the cause, such as a full disk.";
  }
  throw Rejection{503, obstacle + " Send the job again later.", {{"Retry-After", "5"}}};
}

http::Response Routes::status(const std::string& id) const {
  const std::optional<JobStatus> job = services_.store.status(id);
  if (!job) throw Rejection{404, "There is no job " + in_quotes(id) + ", or its result is no longer kept."};
  Json told{{"jobId", id}, {"state", job->state}, {"type", job->type}};
  if (job->result.empty()) return json_response(200, to_text(told));
  told["finishedOn"] = iso_time(job->finished_at);
  if (!job->failed_reason.empty()) told["failedReason"] = job->failed_reason;
  // The result is JSON already, and may be large.
  std::string text = to_text(told);
  text.insert(text.size() - 1, ",\"result\":" + job->result);
  return json_response(200, std::move(text));
}

http::Response Routes::cluster() const {
  const QueueDepth depth = services_.store.depth();
  std::vector<NodeStatus> nodes = services_.store.nodes();
  if (nodes.empty()) nodes.push_back({"local", {local_workers(services_.socket), depth.active}});
  Json told{
      {"queue",
       {{"waiting", depth.waiting}, {"active", depth.active}, {"callbacksOwed", depth.owed_callbacks}}}};
  told["alerts"] = Json::array();
  for (const auto& [name, message] : storage_.alerts())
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

http::Response Routes::health() const {
  const StorageAlerts alerts = storage_.alerts();
  const auto probe_disk = [&] {
    if (alerts.contains("disk")) throw std::runtime_error{"full"};
  };
  const auto probe_store = [&] {
    services_.store.depth();
    if (alerts.size() > alerts.count("disk")) throw std::runtime_error{"amiss"};
  };
  const Json components{
      {"judged",
       health_of([&] { ask_capacity(services_.socket); }, "judged is down, or refuses this user's jobs.")},
      {"queue", health_of(probe_store, "The job store is out of reach, lost or nearly full.")},
      {"disk", health_of(probe_disk, "The state folder's disk is nearly full.")}};
  const bool ok = std::ranges::all_of(components, [](const Json& one) { return one.at("status") == "ok"; });
  return json_response(200, to_text({{"status", ok ? "ok" : "degraded"},
                                     {"version", JUDGED_VERSION},
                                     {"uptime", (http::Clock::now() - started_) / std::chrono::seconds{1}},
                                     {"components", components}}));
}

http::Response Routes::metrics() const {
  try {
    const Capacity capacity = ask_capacity(services_.socket);
    services_.metrics.set_compile_cache(capacity.compile_cache_hits, capacity.compile_cache_misses);
  } catch (const std::runtime_error& fault) {
    log::warn(std::string{"the cache's metrics are stale: "} + fault.what());
  }
  return {
      200, {{"Content-Type", "text/plain; version=0.0.4"}}, services_.metrics.text(services_.store.depth())};
}

}  // namespace judged::gateway
