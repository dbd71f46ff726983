#pragma once

#include "model/codec.hpp"
#include "protocol/client.hpp"

namespace judged::protocol {

// Jobs of different owners take turns. Throws what Client::call throws.
inline Result run_job(Client& client, const Job& job, const std::string& owner = "") {
  Request request{.op = "run_job"};
  request.arguments = encode_job(job, request.attachment);
  if (!owner.empty()) request.arguments["owner"] = owner;
  const Message reply = client.call(request);
  return decode_result(reply.body, reply.attachment);
}

}  // namespace judged::protocol
