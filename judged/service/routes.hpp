#pragma once

#include <map>

#include "base/fields.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// Who may make each request, and what serves it. The seven tools have their own rules, in Tools.
class Routes {
 public:
  enum class Access { anyone, service, admin };
  // Returns the result, or null if it answers otherwise.
  using Serve = std::function<Json(Fields& arguments, Exchange&)>;

  void add(const std::string& op, Access access, Serve serve) { routes_[op] = {access, std::move(serve)}; }
  // Throws a Refusal.
  void serve(Exchange& exchange) const;

 private:
  std::map<std::string, std::pair<Access, Serve>> routes_;
};

}  // namespace judged
