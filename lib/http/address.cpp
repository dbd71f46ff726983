#include "http/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include "base/text.hpp"

namespace judged::http {
namespace {

struct Network {
  const char* first;
  unsigned prefix_bits;
};

// From IANA's registries of special-purpose addresses.
constexpr std::array<Network, 14> reserved_ipv4{{{"0.0.0.0", 8},
                                                 {"10.0.0.0", 8},
                                                 {"100.64.0.0", 10},
                                                 {"127.0.0.0", 8},
                                                 {"169.254.0.0", 16},
                                                 {"172.16.0.0", 12},
                                                 {"192.0.0.0", 24},
                                                 {"192.0.2.0", 24},
                                                 {"192.88.99.0", 24},
                                                 {"192.168.0.0", 16},
                                                 {"198.18.0.0", 15},
                                                 {"198.51.100.0", 24},
                                                 {"203.0.113.0", 24},
                                                 {"224.0.0.0", 3}}};
// Those inside global unicast, which is 2000::/3. The first and third tunnel to IPv4.
constexpr std::array<Network, 4> reserved_ipv6{
    {{"2001::", 23}, {"2001:db8::", 32}, {"2002::", 16}, {"3fff::", 20}}};

constexpr std::size_t ipv4_offset = 12;

std::optional<std::uint16_t> port_number(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return error == std::errc{} && end == text.end() ? std::optional{port} : std::nullopt;
}

}  // namespace

Address Address::of_ipv4(const void* four_bytes) {
  Address address;
  address.bytes_[10] = address.bytes_[11] = 0xff;
  std::memcpy(&address.bytes_[ipv4_offset], four_bytes, 4);
  return address;
}

std::optional<Address> Address::parse(const std::string& text) {
  if (in_addr ipv4{}; ::inet_aton(text.c_str(), &ipv4) != 0) return of_ipv4(&ipv4);
  Address address;
  if (::inet_pton(AF_INET6, text.c_str(), address.bytes_.data()) == 1) return address;
  return std::nullopt;
}

Address Address::of(const sockaddr& address) {
  if (address.sa_family == AF_INET) return of_ipv4(&reinterpret_cast<const sockaddr_in&>(address).sin_addr);
  Address ipv6;
  std::memcpy(ipv6.bytes_.data(), &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr, sizeof(Bytes));
  return ipv6;
}

bool Address::within(const char* network, unsigned prefix_bits) const {
  const Bytes first = parse(network).value_or(Address{}).bytes_;
  if (std::strchr(network, ':') == nullptr) prefix_bits += 8 * ipv4_offset;
  for (unsigned bit = 0; bit < prefix_bits; ++bit) {
    if (((bytes_.at(bit / 8) ^ first.at(bit / 8)) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool Address::is_ipv4() const { return within("0.0.0.0", 0); }

bool Address::is_loopback() const { return within("127.0.0.0", 8) || within("::1", 128); }

bool Address::is_public() const {
  const auto holds = [this](const Network& network) { return within(network.first, network.prefix_bits); };
  if (is_ipv4()) return std::ranges::none_of(reserved_ipv4, holds);
  if (within("64:ff9b::", 96)) return of_ipv4(&bytes_[ipv4_offset]).is_public();  // NAT64
  return within("2000::", 3) && std::ranges::none_of(reserved_ipv6, holds);
}

std::string Address::text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(is_ipv4() ? AF_INET : AF_INET6, &bytes_[is_ipv4() ? ipv4_offset : 0], text.data(),
                     text.size());
}

sockaddr_storage Address::with_port(std::uint16_t port) const {
  sockaddr_storage storage{};
  if (is_ipv4()) {
    sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&ipv4.sin_addr, &bytes_[ipv4_offset], sizeof ipv4.sin_addr);
    std::memcpy(&storage, &ipv4, sizeof ipv4);
  } else {
    sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
    std::memcpy(&ipv6.sin6_addr, bytes_.data(), bytes_.size());
    std::memcpy(&storage, &ipv6, sizeof ipv6);
  }
  return storage;
}

std::optional<Authority> Authority::parse(const std::string& text) {
  Authority authority{lower_case(text)};
  std::string& host = authority.host;
  const bool bare_ipv6 = !text.starts_with('[') && std::ranges::count(text, ':') > 1;
  if (const std::size_t colon = text.rfind(':'); colon != text.npos && !bare_ipv6 && !text.ends_with(']')) {
    authority.port = port_number(text.substr(colon + 1));
    if (!authority.port) return std::nullopt;
    host.resize(colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:") != host.npos)
    return std::nullopt;
  return authority;
}

bool is_localhost(std::string host) {
  if (host.ends_with('.')) host.pop_back();
  return host == "localhost" || host.ends_with(".localhost");
}

bool is_local_host_header(const std::string& value) {
  const auto authority = Authority::parse(value);
  if (!authority) return false;
  const auto address = Address::parse(authority->host);
  return address ? address->is_loopback() : authority->host == "localhost";
}

bool is_local_origin(const std::string& value) {
  const std::size_t scheme_end = value.find("://");
  return scheme_end != value.npos && is_local_host_header(value.substr(scheme_end + 3));
}

Endpoint Endpoint::parse(const std::string& text) {
  if (const auto given = Authority::parse(port_number(text) ? "localhost:" + text : text)) {
    const auto address = Address::parse(given->host == "localhost" ? "127.0.0.1" : given->host);
    if (address && given->port) return {*address, *given->port};
  }
  throw std::invalid_argument{in_quotes(text) + " is not an address and a port, such as 127.0.0.1:3001"};
}

std::string Endpoint::text() const {
  const std::string host = address.text();
  return (host.find(':') == host.npos ? host : "[" + host + "]") + ":" + std::to_string(port);
}

}  // namespace judged::http
