#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "http/address_guard.hpp"
#include "http/message.hpp"

// Calls that block their own thread.
namespace judged::http {

// Throws NetworkError.
using Resolver = std::function<std::vector<Address>(const std::string& name)>;
std::vector<Address> resolve_by_system(const std::string& name);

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

class Dialler;

// TCP or TLS, for another protocol than HTTP. Each call may take `patience`. Throws NetworkError.
class ByteConnection {
 public:
  ByteConnection(const Url& peer, std::chrono::milliseconds patience);
  ByteConnection(ByteConnection&&) noexcept;
  ~ByteConnection();

  // Returns 0 at the end.
  std::size_t read(std::span<char> buffer);
  void write(std::string_view bytes);

 private:
  std::chrono::milliseconds patience_;
  std::unique_ptr<Dialler> dialler_;
};

}  // namespace judged::http
