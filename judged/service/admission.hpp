#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "judged/config/config.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// Bounds the queue, and what one ordinary user may take of it and of the disk, however many runs it invents.
// Admins and services have no share. Thread-safe.
class Admission {
 public:
  // A place in the queue, held until the last copy goes.
  using Ticket = std::shared_ptr<void>;

  explicit Admission(const Config& config) : config_{config} {}

  // These two throw a Refusal. A job takes one place, and another for each megabyte that it holds.
  Ticket enter_queue(const Peer& peer, std::size_t bytes);
  void store(const Peer& peer, std::size_t bytes);

  int queued() const { return queued_; }

 private:
  struct Share {
    int places{};
    double stored{};  // it drains at the daily rate
    std::chrono::steady_clock::time_point stored_at;
  };

  const Config& config_;
  std::mutex mutex_;
  std::atomic<int> queued_{};
  std::map<uid_t, Share> shares_;
};

}  // namespace judged
