#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "base/fd.hpp"
#include "http/address_guard.hpp"
#include "http/message.hpp"
#include "http/stream.hpp"

namespace judged::http {

// Throws NetworkError.
using Resolver = std::function<std::vector<Address>(const std::string& name)>;
std::vector<Address> resolve_by_system(const std::string& name);

// A non-blocking socket, for another protocol than HTTP. Throws NetworkError.
Fd dial(const std::string& host, std::uint16_t port, Clock::time_point deadline);

struct Post {
  Url url;
  Headers headers;
  std::string_view body;  // JSON
  std::chrono::milliseconds timeout{10'000};
  std::size_t max_reply_bytes{};  // 0 leaves the reply's body unread
  const AddressGuard* guard{};    // for a URL that is not the operator's own
  std::stop_token stop;
  std::string method = "POST";
};

// Resolves once, and connects only to addresses that passed the guard. Follows no redirect and uses no proxy.
// Throws ForbiddenAddress or NetworkError.
Response send(const Post& post, const Resolver& resolve = resolve_by_system);

}  // namespace judged::http
