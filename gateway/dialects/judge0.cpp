// Judge0's API, of version 1.13.1. The other judge0_* files hold its parts.
#include "gateway/dialects/judge0_offer.hpp"
#include "gateway/dialects/judge0_routes.hpp"

namespace judged::gateway {
namespace judge0 {
namespace {

Json explain(const http::Exchange& /*exchange*/, const http::Rejection& rejection) {
  const std::string message = rejection.what();
  if (rejection.status == 401 || message.empty()) return nullptr;
  if (rejection.status == 404) return {{"status", 404}, {"error", message}};
  return {{"error", message}};
}

}  // namespace
}  // namespace judge0

Dialect judge0_dialect() {
  Dialect dialect{.explain = judge0::explain, .forgives_stray_slashes = true, .name = judge0_type};
  for (const judge0::NumberAttribute& each : judge0::number_attributes)
    dialect.defaults[each.name] = each.default_value;
  for (const judge0::Edition& edition : {judge0::plain_edition, judge0::extra_edition}) {
    for (const auto& routes :
         {judge0::creating_routes(), judge0::stored_routes(), judge0::describing_routes()}) {
      for (Route route : routes) {
        route.path.insert(0, edition.prefix);
        dialect.routes.push_back(std::move(route));
      }
    }
  }
  return dialect;
}

}  // namespace judged::gateway
