#pragma once

#include <set>
#include <vector>

#include "http/server.hpp"

namespace judged::gateway {

struct AccessRules {
  std::vector<std::string> tokens;        // with none, only this machine's own programs are served
  std::vector<std::string> cors_origins;  // "*" is any
  std::size_t requests_per_minute{};      // for each caller; 0 is no limit
};

// Who may call, from where and how often. For the event loop. Its methods throw an http::Rejection.
class Access {
 public:
  explicit Access(const AccessRules& rules);

  // Adds the CORS headers. Returns the answer, if the request is a preflight.
  std::optional<http::Response> handle_cors(http::Exchange& exchange) const;
  // Returns a name for its token, or "" if there are no tokens.
  std::string authenticate(const http::RequestHead& request) const;
  void count_request(const std::string& caller);

 private:
  bool allows_origin(const std::string& origin) const;

  std::set<std::string> token_hashes_;
  std::set<std::string> origins_;
  std::size_t requests_per_minute_;
  http::Clock::time_point minute_ends_;
  std::map<std::string, std::size_t> requests_;
};

}  // namespace judged::gateway
