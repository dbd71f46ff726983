#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace judged::http {

class Address {
 public:
  // Any numeric form that a resolver would take, such as "127.1". Nothing for a name.
  static std::optional<Address> parse(const std::string& text);
  static Address of(const sockaddr& address);

  bool is_loopback() const;
  // Not loopback, private, link-local, multicast or otherwise reserved.
  bool is_public() const;
  std::string text() const;
  sockaddr_storage with_port(std::uint16_t port) const;

  bool operator==(const Address&) const = default;

 private:
  using Bytes = std::array<unsigned char, 16>;
  static Address of_ipv4(const void* four_bytes);
  bool is_ipv4() const;
  bool within(const char* network, unsigned prefix_bits) const;

  Bytes bytes_{};  // an IPv4 address is held as ::ffff:a.b.c.d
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
