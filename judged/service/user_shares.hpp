#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "judged/config/config.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// What one ordinary user may take of the queue and the disk, however many runs it invents. Admins and
// services have no share. Both calls throw a Refusal. Thread-safe.
class UserShares {
 public:
  explicit UserShares(const Config& config) : config_{config} {}

  // Holds `places` until the last copy goes.
  std::shared_ptr<void> enter_queue(const Peer& peer, int places);
  void store(const Peer& peer, std::size_t bytes);

 private:
  struct Share {
    int places{};
    double stored{};  // it drains at the daily rate
    std::chrono::steady_clock::time_point stored_at;
  };

  const Config& config_;
  std::mutex mutex_;
  std::map<uid_t, Share> shares_;
};

}  // namespace judged
