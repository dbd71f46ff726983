#pragma once

#include <stdexcept>
#include <vector>

#include "http/address.hpp"
#include "http/url.hpp"

namespace judged::http {

struct ForbiddenAddress : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Keeps URLs that callers supply away from this machine and its private networks.
class AddressGuard {
 public:
  // Each exception is a name or an address, with an optional port. Throws std::invalid_argument.
  explicit AddressGuard(const std::vector<std::string>& exceptions);

  // Those of the URL's addresses that may be connected to. Throws ForbiddenAddress if there is none.
  std::vector<Address> permitted(const Url& url, std::vector<Address> addresses) const;

 private:
  std::vector<Authority> exceptions_;
};

// The addresses of a host that needs no resolver: a number, or localhost. Otherwise empty.
std::vector<Address> evident_addresses(const std::string& host);

}  // namespace judged::http
