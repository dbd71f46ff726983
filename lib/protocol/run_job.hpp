#pragma once

#include "model/codec.hpp"
#include "protocol/client.hpp"

namespace judged::protocol {

// Throws what Client::call throws.
inline Result run_job(Client& client, const Job& job) {
  Request request{.op = "run_job"};
  request.arguments = encode_job(job, request.attachment);
  const Message reply = client.call(request);
  return decode_result(reply.body, reply.attachment);
}

}  // namespace judged::protocol
