#pragma once

#include <mutex>
#include <stop_token>

#include "model/job.hpp"
#include "model/result.hpp"
#include "protocol/client.hpp"

namespace judged::gateway {

// Since when the daemon has been out of reach. All lines share it, so that calls wait side by side.
class Outage {
 public:
  explicit Outage(Micros longest) : longest_{longest} {}

  // Notes that it goes on. Returns whether a call that came at that time should still wait.
  bool is_worth_waiting(const std::string& cause, Micros call_accepted_at);
  void ends();
  Micros longest() const { return longest_; }

 private:
  Micros longest_;
  std::mutex mutex_;
  std::optional<Micros> since_;
  Micros last_seen_{};
};

// One thread's lasting connection to the daemon.
class DaemonLine {
 public:
  DaemonLine(std::string socket, Outage& outage) : socket_{std::move(socket)}, outage_{outage} {}

  // Outlasts a full queue and a restart of the daemon, and tries again after a machine's failure. If that is
  // all in vain the result has the failure. Throws a protocol::Refusal if the job itself is at fault, and
  // std::runtime_error once told to stop.
  Result run(const Job& job, const std::string& owner, Micros accepted_at, const std::stop_token& stop);

  // 0 until it has been reached.
  std::size_t daemon_workers() const { return daemon_workers_; }

 private:
  // Returns why not, if it cannot.
  std::optional<std::string> connect();
  // Nothing if the daemon is busy.
  std::optional<Result> try_once(const Job& job, const std::string& owner, const std::stop_token& stop);

  std::string socket_;
  Outage& outage_;
  std::optional<protocol::Client> daemon_;
  std::size_t daemon_workers_{};
};

}  // namespace judged::gateway
