#pragma once

#include <optional>
#include <thread>

#include "protocol/client.hpp"

namespace judged::ctl {

// A connection for work in bulk, which waits for a daemon that is busy.
class PatientClient {
 public:
  explicit PatientClient(std::string socket_path) : path_{std::move(socket_path)} {}
  // A copy has a connection of its own.
  PatientClient(const PatientClient& other) : path_{other.path_} {}

  // Calls `exchange(client, is_new)` until it is not refused as busy. The daemon may hang up with that
  // answer, so each further try has a new connection.
  template <class Exchange>
  auto retrying(const Exchange& exchange) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 10min;  // a full disk is "busy" for ever
    for (auto pause = 5ms;; pause = std::min(2 * pause, 500ms)) {
      const bool is_new = !client_;
      try {
        return exchange(client_ ? *client_ : client_.emplace(path_), is_new);
      } catch (const protocol::Refusal& refusal) {
        if (refusal.code() != "busy" || std::chrono::steady_clock::now() > deadline) throw;
      }
      client_.reset();
      std::this_thread::sleep_for(pause);
    }
  }

  Json call(const protocol::Request& request) {
    return retrying([&](protocol::Client& client, bool) { return client.call(request).body; });
  }

  // Enough to keep every worker busy while replies travel. Only admins may ask how many there are.
  std::size_t useful_connections() {
    constexpr std::size_t spare = 2;
    try {
      return call({"status"}).at("workers").get<std::size_t>() + spare;
    } catch (const protocol::Refusal& refusal) {
      if (refusal.code() != "forbidden") throw;
      return std::thread::hardware_concurrency() + spare;
    }
  }

 private:
  std::string path_;
  std::optional<protocol::Client> client_;
};

}  // namespace judged::ctl
