#include "judged/service/exchange.hpp"

#include "base/fields.hpp"
#include "base/log.hpp"

namespace judged {

using protocol::Refusal;

Refusal refusal_for_current_exception(const Peer& peer) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const BadValue& error) {
    return {"bad_request", std::string{"Bad argument: "} + error.what() + "."};
  } catch (const BadJson& error) {
    return {"bad_request", std::string{"The request is not acceptable JSON: "} + error.what()};
  } catch (const std::exception& error) {
    log::error(std::string{"a request failed: "} + error.what());
    if (peer.admin) return {"internal", error.what()};
    return {"internal",
            "judged could not carry this out, and no attempt was used. Its log has the cause, such as a full "
            "disk. Try again, or tell its operator."};
  }
}

}  // namespace judged
