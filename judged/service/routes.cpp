#include "judged/service/routes.hpp"

namespace judged {

void Routes::serve(Exchange& exchange) const {
  using protocol::Refusal;
  const std::string& op = exchange.op;
  const auto route = routes_.find(op);
  if (route == routes_.end())
    throw Refusal{"bad_request", "Unknown op " + in_quotes(op) + ". Is judged older than its client?"};
  const auto& [access, serve_it] = route->second;
  if (access == Access::admin && !exchange.peer.admin)
    throw Refusal{
        "forbidden",
        op + " is an admin request, for root and the group in socket.admin_group. Try it with sudo."};
  if (access == Access::service && !exchange.peer.service)
    throw Refusal{
        "forbidden",
        op + " is for root and the groups in socket.admin_group and socket.service_group. Try it with sudo."};
  try {
    Fields arguments{exchange.arguments};
    if (const Json result = serve_it(arguments, exchange); !result.is_null())
      exchange.responder->reply(result);
  } catch (...) {
    throw refusal_for_current_exception(access == Access::admin ? exchange.peer : Peer{});
  }
}

}  // namespace judged
