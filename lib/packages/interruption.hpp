#pragma once

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace judged::packages {

// Not a Refusal, which is one package's fault and lets the others go on.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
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
  if (stop_requested) throw Interrupted{"Interrupted; nothing was changed."};
}

}  // namespace judged::packages
