#include "http/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/network_v6.hpp>
#include <charconv>
#include <stdexcept>

#include "base/text.hpp"

namespace judged::http {
namespace {

namespace ip = boost::asio::ip;

// From IANA's registries of special-purpose addresses.
constexpr std::array reserved_ipv4{"0.0.0.0/8",      "10.0.0.0/8",     "100.64.0.0/10", "127.0.0.0/8",
                                   "169.254.0.0/16", "172.16.0.0/12",  "192.0.0.0/24",  "192.0.2.0/24",
                                   "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24",
                                   "203.0.113.0/24", "224.0.0.0/3"};
// Those inside global unicast, which is 2000::/3. The first and third tunnel to IPv4.
constexpr std::array reserved_ipv6{"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"};

bool is_public_ipv4(const ip::address_v4& address) {
  return std::ranges::none_of(reserved_ipv4, [&](const char* text) {
    const ip::network_v4 network = ip::make_network_v4(text);
    return ip::network_v4{address, network.prefix_length()}.network() == network.network();
  });
}

bool is_public_ipv6(const ip::address_v6& address) {
  const auto lies_in = [&](const char* text) {
    const ip::network_v6 network = ip::make_network_v6(text);
    return ip::network_v6{address, network.prefix_length()}.network() == network.network();
  };
  if (!lies_in("64:ff9b::/96")) return lies_in("2000::/3") && std::ranges::none_of(reserved_ipv6, lies_in);
  const auto bytes = address.to_bytes();  // NAT64
  return is_public_ipv4(ip::address_v4{{bytes[12], bytes[13], bytes[14], bytes[15]}});
}

std::optional<std::uint16_t> port_number(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return error == std::errc{} && end == text.end() ? std::optional{port} : std::nullopt;
}

}  // namespace

std::optional<Address> Address::parse(const std::string& text) {
  boost::system::error_code error;
  in_addr ipv4{};
  // Asio alone would take "127.1" for a name.
  ip::address_v6 address = ::inet_aton(text.c_str(), &ipv4) != 0
                               ? ip::make_address_v6(ip::v4_mapped, ip::address_v4{ntohl(ipv4.s_addr)})
                               : ip::make_address_v6(text, error);
  if (error) return std::nullopt;
  address.scope_id(0);
  Address parsed;
  parsed.text_ =
      address.is_v4_mapped() ? ip::make_address_v4(ip::v4_mapped, address).to_string() : address.to_string();
  return parsed;
}

bool Address::is_loopback() const { return ip::make_address(text_).is_loopback(); }

bool Address::is_public() const {
  const ip::address address = ip::make_address(text_);
  return address.is_v4() ? is_public_ipv4(address.to_v4()) : is_public_ipv6(address.to_v6());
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
  const std::string& host = address.text();
  return (host.find(':') == host.npos ? host : "[" + host + "]") + ":" + std::to_string(port);
}

}  // namespace judged::http
