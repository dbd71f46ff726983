#pragma once

#include <atomic>

#include "gateway/outgoing/host_lanes.hpp"
#include "gateway/telemetry/metrics.hpp"
#include "gateway/telemetry/tracer.hpp"
#include "http/address_guard.hpp"

namespace judged::gateway {

inline constexpr int callback_retries = 33;

// When to try again after this many earlier failures; nothing after about a day of them.
std::optional<std::chrono::seconds> callback_retry_delay(int earlier_failures);

// Throws BadValue if the guard would refuse this URL whatever its host resolves to. Other names are checked
// when they are called, as they may resolve differently by then.
void refuse_evident_private_address(const http::AddressGuard& guard, const std::string& url);

// Sends the finish callbacks that the store owes, and matches' updates. No worker ever waits for one.
class Callbacks {
 public:
  using Updates = std::function<void(std::string body)>;

  // `token` may be empty.
  Callbacks(JobStore& store, const http::AddressGuard& guard, std::string token, Metrics& metrics,
            Tracer& tracer);

  // Queues each body to be tried once, in order, and ahead of a finish callback to the same host.
  Updates updates_for(const StoredJob& job, const std::string& url);

 private:
  struct Attempt {
    std::string fault;  // empty if it was delivered
    bool worth_repeating{};
    bool timed_out{};
  };

  void take_owed(const std::stop_token& stop);
  void deliver(const OwedCallback& callback);
  void put_off(const OwedCallback& callback);
  Attempt tell_result(const OwedCallback& callback);
  Attempt send(const OwedCallback& callback, std::string_view body, const std::string& type);

  JobStore& store_;
  const http::AddressGuard& guard_;
  std::string token_;
  Metrics& metrics_;
  Tracer& tracer_;
  std::atomic<std::size_t> queued_update_bytes_{};
  std::stop_source stopping_;
  HostLanes lanes_;
  std::jthread taker_;
};

}  // namespace judged::gateway
