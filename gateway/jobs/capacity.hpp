#pragma once

#include <atomic>

#include "base/log.hpp"
#include "gateway/host/pause.hpp"
#include "model/codec.hpp"
#include "protocol/client.hpp"

namespace judged::gateway {

struct Capacity {
  std::size_t workers{};
  std::vector<std::string> languages;
  std::size_t compile_cache_hits{};
  std::size_t compile_cache_misses{};
  std::vector<Runtime> runtimes;
};

// Throws unless the daemon is there and would take this user's jobs.
inline Capacity ask_capacity(protocol::Client& daemon) {
  const Json told = daemon.call({.op = "capacity"}).body;
  Capacity capacity{told.at("workers"), told.at("languages"), told.at("compile_cache_hits"),
                    told.at("compile_cache_misses")};
  for (const Json& runtime : told.value("runtimes", Json::array()))
    capacity.runtimes.push_back(decode_runtime(runtime));
  return capacity;
}

inline Capacity ask_capacity(const std::string& socket) {
  protocol::Client daemon{socket, std::chrono::seconds{3}};
  return ask_capacity(daemon);
}

// Nothing once told to stop.
inline std::optional<Capacity> await_daemon(const std::string& socket, const std::stop_token& stop) {
  static std::atomic<bool> missed;  // so that one line is logged, however many threads wait
  for (; !stop.stop_requested(); pause(std::chrono::milliseconds{200}, stop)) {
    try {
      Capacity capacity = ask_capacity(socket);
      if (missed.exchange(false)) log::info("judged takes jobs now");
      return capacity;
    } catch (const std::exception& fault) {
      if (!missed.exchange(true)) log::warn(std::string{"jobs wait: "} + fault.what());
    }
  }
  return std::nullopt;
}

}  // namespace judged::gateway
