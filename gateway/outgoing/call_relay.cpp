#include "gateway/outgoing/call_relay.hpp"

#include "base/log.hpp"
#include "gateway/host/pause.hpp"
#include "protocol/client.hpp"

namespace judged::gateway {

CallRelay::CallRelay(std::string socket, std::string channel, Carrier carry)
    : socket_{std::move(socket)},
      channel_{std::move(channel)},
      carry_{std::move(carry)},
      taker_{[this](const std::stop_token& stop) { take_calls(stop); }} {}

void CallRelay::take_calls(const std::stop_token& stop) {
  constexpr std::size_t max_calls_at_once = 64;
  std::string last_fault;
  while (!stop.stop_requested()) {
    try {
      protocol::Client daemon{socket_};
      const std::stop_callback hang_up{stop, [&] { daemon.interrupt(); }};
      for (;; last_fault.clear()) {
        calls_.wait_until_fewer_than(max_calls_at_once);
        const Json taken = daemon.call({.op = "take_call", .arguments = {{"channel", channel_}}}).body;
        if (!taken.contains("id")) continue;
        const Json& request = taken.at("request");
        const OutgoingCall call{request.value("url", ""),
                                std::chrono::milliseconds{request.value("timeout_ms", 0)},
                                request.value("body", ""), stop};
        calls_.start([this, id = to_text(taken["id"]), call] { answer(id, call); });
      }
    } catch (const std::exception& fault) {
      if (!stop.stop_requested() && std::exchange(last_fault, fault.what()) != fault.what())
        log::warn("cannot take calls on the channel " + channel_ + ": " + last_fault);
      pause(std::chrono::milliseconds{200}, stop);
    }
  }
}

void CallRelay::answer(const std::string& id_as_json, const OutgoingCall& call) const {
  Json arguments{{"id", parse_json(id_as_json)}};
  try {
    const http::Response reply = carry_(call);
    arguments["answer"] = {{"status", reply.status}, {"body", reply.body}};
  } catch (const std::exception& fault) {
    arguments["error"] = call.stop.stop_requested() ? "judge-gateway was stopped" : fault.what();
  }
  try {
    protocol::Client{socket_, std::chrono::seconds{30}}.call({.op = "answer_call", .arguments = arguments});
  } catch (const std::exception& fault) {
    log::warn("an answer on the channel " + channel_ + " was lost: " + fault.what());
  }
}

}  // namespace judged::gateway
