#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace judged::http {

class Address {
 public:
  // Any numeric form that a resolver would take, such as "127.1". Nothing for a name.
  static std::optional<Address> parse(const std::string& text);

  bool is_loopback() const;
  // Not loopback, private, link-local, multicast or otherwise reserved.
  bool is_public() const;
  const std::string& text() const { return text_; }

  bool operator==(const Address&) const = default;

 private:
  std::string text_;  // in its one canonical form, in which ::ffff:a.b.c.d is a.b.c.d
};

// "HOST", "HOST:PORT" or "[IPV6]:PORT".
struct Authority {
  std::string host;  // in lower case, without brackets
  std::optional<std::uint16_t> port;

  static std::optional<Authority> parse(const std::string& text);
};

// "localhost" or a name beneath it, which never need a resolver (RFC 6761).
bool is_localhost(std::string host);

// For a Host or Origin header. A page that rebinds its own name to this machine fails these.
bool is_local_host_header(const std::string& value);
bool is_local_origin(const std::string& value);

struct Endpoint {
  Address address;
  std::uint16_t port{};

  // "ADDRESS:PORT", "localhost:PORT" or "PORT". Throws std::invalid_argument.
  static Endpoint parse(const std::string& text);
  std::string text() const;
};

}  // namespace judged::http
