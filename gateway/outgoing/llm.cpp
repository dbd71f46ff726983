#include "gateway/outgoing/llm.hpp"

#include "base/log.hpp"
#include "http/client.hpp"

namespace judged::gateway {

CallRelay::Carrier llm_carrier(const http::Url& base, const std::string& key) {
  return [url = base.completed_with("/v1/chat/completions"), key](const OutgoingCall& call) {
    http::Post post{.url = url,
                    .body = call.body,
                    .timeout = std::chrono::seconds{120},
                    .max_reply_bytes = max_answer_bytes,
                    .stop = call.stop};
    if (!key.empty()) post.headers["Authorization"] = "Bearer " + key;
    try {
      http::Response reply = http::send(post);
      // Some servers quote the key in their errors. A short one is a placeholder, and may be part of a word.
      constexpr std::size_t shortest_real_key = 8;
      if (key.size() >= shortest_real_key) reply.body = replace_all(std::move(reply.body), key, "[key]");
      return reply;
    } catch (const http::NetworkError& fault) {
      log::warn("the LLM server at " + url.authority + " failed: " + fault.what());
      throw http::NetworkError{std::string{"the LLM server failed: "} + fault.what()};
    }
  };
}

}  // namespace judged::gateway
