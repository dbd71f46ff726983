#include "gateway/api/router.hpp"

#include "base/log.hpp"
#include "base/number.hpp"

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

void set_default(std::vector<Dialect>& dialects, const std::string& setting) {
  const std::size_t equals = std::min(setting.find('='), setting.size());
  const auto number = parse_decimal(setting.substr(std::min(equals + 1, setting.size())));
  Words names;
  for (Dialect& dialect : dialects) {
    for (auto& [field, value] : dialect.defaults) {
      if (names.emplace_back(dialect.name + "." + field) != setting.substr(0, equals)) continue;
      if (!number || *number <= 0)
        throw std::invalid_argument{"--default: " + in_quotes(setting) +
                                    " must end in = and a positive number"};
      value = *number;
      return;
    }
  }
  throw std::invalid_argument{"--default: " + in_quotes(setting) + " must set one of " + join(names)};
}

}  // namespace

Router::Router(const JobServices& services, const AccessRules& rules, const StorageWatch& storage,
               LiveQueue& live, const Words& defaults)
    : services_{services}, storage_{storage}, live_{live}, access_{rules} {
  dialects_.push_back({operator_routes(), explain_own_error});
  for (const std::string& setting : defaults) set_default(dialects_, setting);
}

http::Service Router::service() {
  return {std::bind_front(&Router::handle, this), std::bind_front(&Router::explain, this)};
}

Router::Match Router::find(const http::RequestHead& request) const {
  const std::vector<std::string> path = split(request.path(), "/");
  const bool has_stray_slashes = request.path() != "/" + join(path, "/");
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  Match match{.dialect = &dialects_.back()};
  if (request.target.empty()) return match;  // its head could not be read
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
  ApiCall call{
      exchange, services_, storage_, pools_, daemon_probe_, live_, read_correlation(exchange.request)};
  exchange.reply_headers["X-Request-ID"] = call.correlation.request_id;
  if (auto preflight = access_.handle_cors(exchange)) co_return std::move(*preflight);
  Match match = find(exchange.request);
  call.dialect = match.dialect;
  try {
    co_return co_await admit_and_answer(call, std::move(match));
  } catch (const http::NetworkError&) {
    throw;
  } catch (const std::exception&) {
    const http::Rejection rejection = rejection_for_current_exception();
    if (exchange.is_streaming()) co_return json_response(200, explain(exchange, rejection));
    const int instead = call.dialect->try_again_status;
    if (instead != 0 && (rejection.status == 429 || rejection.status == 503))
      throw http::Rejection{instead, rejection.what(), rejection.headers};
    throw http::Rejection{rejection};
  }
}

http::Task<http::Response> Router::admit_and_answer(ApiCall& call, Match match) {
  const http::Exchange& exchange = call.exchange;
  if (match.admission != Admission::anyone) call.caller = access_.authenticate(exchange.request);
  if (match.route == nullptr) throw no_route(exchange.request.path(), match.methods);
  if (match.admission == Admission::token_and_rate_limit)
    access_.count_request(call.caller.empty() ? exchange.peer.text() : call.caller);
  call.wildcards = std::move(match.wildcards);
  co_return co_await match.route->answer(call);
}

std::string Router::explain(const http::Exchange& exchange, const http::Rejection& rejection) const {
  services_.metrics.request_rejected(rejection.status);
  if (rejection.status == 500) log::warn(std::string{"a request failed: "} + rejection.what());
  const Json body = find(exchange.request).dialect->explain(exchange, rejection);
  return body.is_null() && !exchange.is_streaming() ? "" : to_text(body);
}

http::Rejection rejection_for_current_exception() {
  try {
    throw;
  } catch (const http::Rejection& rejection) {
    return rejection;
  } catch (const BadValue& fault) {
    const std::string message = fault.what();
    return {400, message.ends_with('.') ? message : message + "."};
  } catch (const protocol::Refusal& refusal) {
    return {400, refusal.what()};
  } catch (const StoreUnavailable&) {
    return {503, "This node cannot reach Redis. Ask again later, or another node.", {{"Retry-After", "5"}}};
  } catch (const std::exception& fault) {
    return {500, fault.what()};
  }
}

}  // namespace judged::gateway
