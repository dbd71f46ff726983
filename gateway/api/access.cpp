#include "gateway/api/access.hpp"

#include "base/base64.hpp"
#include "base/digest.hpp"

namespace judged::gateway {
namespace {

// Most clients of the outside APIs can set no header of their own, but they do pass on a URL's password.
std::string token_of(const http::RequestHead& request) {
  if (std::string bearer = request.bearer_token(); !bearer.empty()) return bearer;
  if (std::string header = request.header("x-auth-token"); !header.empty()) return header;
  const Words basic = split(request.header("authorization"));
  if (basic.size() != 2 || lower_case(basic[0]) != "basic") return request.query("X-Auth-Token").value_or("");
  const std::string user_and_password = decode_base64(basic[1]).value_or("");
  return user_and_password.substr(user_and_password.find(':') + 1);
}

}  // namespace

Access::Access(const AccessRules& rules) : requests_per_minute_{rules.requests_per_minute} {
  // Hashes, so that the time a comparison takes tells nothing of a token.
  for (const std::string& token : rules.tokens) token_hashes_.insert(sha256(token));
  for (const std::string& origin : rules.cors_origins)
    origins_.insert(lower_case(origin.substr(0, origin.find_last_not_of('/') + 1)));
}

bool Access::allows_origin(const std::string& origin) const {
  return origins_.contains("*") || origins_.contains(lower_case(origin));
}

std::optional<http::Response> Access::handle_cors(http::Exchange& exchange) const {
  const std::string origin = exchange.request.header("origin");
  if (!origins_.empty()) exchange.reply_headers["Vary"] = "Origin";
  if (origin.empty() || !allows_origin(origin)) return std::nullopt;
  exchange.reply_headers.insert({{"Access-Control-Allow-Origin", origin},
                                 {"Access-Control-Expose-Headers", "X-Request-ID, Retry-After"}});
  if (exchange.request.method != "OPTIONS") return std::nullopt;
  return http::Response{
      204,
      {{"Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE"},
       {"Access-Control-Allow-Headers",
        "Authorization, Content-Type, X-Auth-Token, X-Auth-User, X-Request-ID, traceparent, tracestate"},
       {"Access-Control-Max-Age", "600"}}};
}

std::string Access::authenticate(const http::RequestHead& request) const {
  if (!token_hashes_.empty()) {
    // Only a part, since it is stored with the jobs.
    if (const std::string hash = sha256(token_of(request)); token_hashes_.contains(hash))
      return hash.substr(0, 12);
    throw http::Rejection{401,
                          "Send one of the gateway's tokens as `Authorization: Bearer TOKEN`, as "
                          "X-Auth-Token, or as the password in the URL.",
                          {{"WWW-Authenticate", "Bearer"}}};
  }
  // Otherwise any page in a local browser could send jobs.
  if (const std::string origin = request.header("origin"); !origin.empty() && !allows_origin(origin))
    throw http::Rejection{403, "The origin " + in_quotes(origin) + " is not allowed. See --cors-origin."};
  if (const std::string host = request.header("host"); !host.empty() && !http::is_local_host_header(host))
    throw http::Rejection{403, "The host name " + in_quotes(host) + " is served only with --token-file."};
  return "";
}

void Access::count_request(const std::string& caller) {
  if (requests_per_minute_ == 0) return;
  const auto now = http::Clock::now();
  if (now >= minute_ends_) {
    requests_.clear();
    minute_ends_ = now + std::chrono::minutes{1};
  }
  if (++requests_[caller] <= requests_per_minute_) return;
  throw http::Rejection{
      429,
      "A caller may send " + std::to_string(requests_per_minute_) + " requests a minute. Try again later.",
      {{"Retry-After", std::to_string(std::chrono::ceil<std::chrono::seconds>(minute_ends_ - now).count())}}};
}

}  // namespace judged::gateway
