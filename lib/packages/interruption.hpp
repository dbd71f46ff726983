#pragma once

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "protocol/client.hpp"

namespace judged::packages {

// Not a Refusal, which is one package's fault and lets the others go on.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error{"Interrupted; nothing was changed."} {}
};

inline std::atomic<bool> stop_requested;

// Turns the first signal into an exception from check_for_stop(), so that scratch files are removed.
inline void stop_cleanly_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto note = [](int number) {
      stop_requested = true;
      std::signal(number, SIG_DFL);
    };
    if (std::signal(signal, note) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

inline void check_for_stop() {
  if (stop_requested) throw Interrupted{};
}

// A connection whose call ends at such a signal, which makes the daemon drop the job.
class StoppableClient : public protocol::Client {
 public:
  explicit StoppableClient(std::string socket_path) : Client{std::move(socket_path)} {}

 private:
  void watch(const std::stop_token& done) {
    std::mutex unshared;
    std::unique_lock lock{unshared};
    std::condition_variable_any wake;
    // A signal's handler may wake no thread, so this one looks.
    while (!stop_requested && !done.stop_requested())
      wake.wait_for(lock, done, std::chrono::milliseconds{50}, [] { return false; });
    interrupt();
  }

  std::jthread watcher_{[this](const std::stop_token& done) { watch(done); }};
};

}  // namespace judged::packages
