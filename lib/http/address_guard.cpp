#include "http/address_guard.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace judged::http {

AddressGuard::AddressGuard(const std::vector<std::string>& exceptions) {
  for (const std::string& text : exceptions) {
    const auto authority = Authority::parse(text);
    if (!authority) throw std::invalid_argument{in_quotes(text) + " is not HOST or HOST:PORT"};
    exceptions_.push_back(*authority);
  }
}

std::vector<Address> AddressGuard::permitted(const Url& url, std::vector<Address> addresses) const {
  std::erase_if(addresses, [&](const Address& address) {
    return !address.is_public() && std::ranges::none_of(exceptions_, [&](const Authority& exception) {
      return (exception.host == url.host || Address::parse(exception.host) == address) &&
             exception.port.value_or(url.port) == url.port;
    });
  });
  if (addresses.empty())
    throw ForbiddenAddress{url.authority + " is a loopback, private or reserved address"};
  return addresses;
}

std::vector<Address> evident_addresses(const std::string& host) {
  std::vector<Address> addresses;
  for (const std::string& text : is_localhost(host) ? split("127.0.0.1 ::1") : std::vector{host}) {
    if (const auto address = Address::parse(text)) addresses.push_back(*address);
  }
  return addresses;
}

}  // namespace judged::http
