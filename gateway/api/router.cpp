#include "gateway/api/router.hpp"

#include "base/log.hpp"

namespace judged::gateway {
namespace {

// What the pattern's wildcards stand for, or nothing if the path does not fit it.
std::optional<std::vector<std::string>> wildcards_in(const std::vector<std::string>& path,
                                                     const std::vector<std::string>& pattern) {
  if (path.size() != pattern.size()) return std::nullopt;
  std::vector<std::string> wildcards;
  for (std::size_t index = 0; index < path.size(); ++index) {
    if (pattern[index] == "*") wildcards.push_back(path[index]);
    if (pattern[index] != "*" && pattern[index] != path[index]) return std::nullopt;
  }
  return wildcards;
}

http::Rejection no_route(const std::string& path, const std::vector<std::string>& methods) {
  if (methods.empty()) return {404, "There is no route " + in_quotes(path) + ". /openapi.json lists them."};
  return {405, "This route takes only " + join(methods, " and ") + ".", {{"Allow", join(methods, ", ")}}};
}

}  // namespace

Router::Router(const JobServices& services, const AccessRules& rules, const StorageWatch& storage)
    : services_{services}, storage_{storage}, access_{rules} {
  dialects_.push_back({operator_routes(), dialects_.front().explain});
}

http::Service Router::service() {
  return {std::bind_front(&Router::handle, this), std::bind_front(&Router::explain, this)};
}

Router::Match Router::find(const http::RequestHead& request) const {
  const std::vector<std::string> path = split(request.path(), "/");
  const bool has_stray_slashes = request.path() != "/" + join(path, "/");
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  Match match{.dialect = &dialects_.front()};
  for (const Dialect& dialect : dialects_) {
    if (has_stray_slashes && !dialect.forgives_stray_slashes) continue;
    for (const Route& route : dialect.routes) {
      auto wildcards = wildcards_in(path, split(route.path, "/"));
      if (!wildcards) continue;
      if (route.method == method) return {&dialect, &route, std::move(*wildcards), {}, route.admission};
      match.dialect = &dialect;
      match.admission = std::min(match.admission, route.admission);
      match.methods.push_back(route.method);
      if (route.method == "GET") match.methods.emplace_back("HEAD");
    }
  }
  return match;
}

http::Task<http::Response> Router::handle(http::Exchange& exchange) {
  ApiCall call{exchange, services_, storage_, pools_, daemon_probe_, read_correlation(exchange.request)};
  exchange.reply_headers["X-Request-ID"] = call.correlation.request_id;
  if (auto preflight = access_.handle_cors(exchange)) co_return std::move(*preflight);
  Match match = find(exchange.request);
  if (match.admission != Admission::anyone) call.caller = access_.authenticate(exchange.request);
  if (match.route == nullptr) throw no_route(exchange.request.path(), match.methods);
  if (match.admission == Admission::token_and_rate_limit)
    access_.count_request(call.caller.empty() ? exchange.peer.text() : call.caller);
  call.wildcards = std::move(match.wildcards);
  try {
    co_return co_await match.route->answer(call);
  } catch (const BadValue& fault) {
    const std::string message = fault.what();
    throw http::Rejection{400, message.ends_with('.') ? message : message + "."};
  } catch (const StoreUnavailable&) {
    throw http::Rejection{
        503, "This node cannot reach Redis. Ask again later, or another node.", {{"Retry-After", "5"}}};
  }
}

std::string Router::explain(const http::Exchange& exchange, const http::Rejection& rejection) const {
  services_.metrics.request_rejected(rejection.status);
  if (rejection.status == 500) log::warn(std::string{"a request failed: "} + rejection.what());
  return to_text(find(exchange.request).dialect->explain(exchange, rejection));
}

}  // namespace judged::gateway
