#include "judged/host/stall_watch.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace judged {
namespace {

class Heartbeat {
 public:
  // Both return the sum of all stalls so far.
  Micros add_watchers(int count) {
    const std::lock_guard lock{mutex_};
    beat();
    watchers_ += count;
    if (asleep_) wanted_.notify_one();
    return stalled_;
  }
  Micros stalled() { return add_watchers(0); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};
  static constexpr std::chrono::milliseconds shortest_stall{250};

  // Whoever asks beats too, as it may run before this thread does once the stall is over.
  void beat() {
    const Clock::time_point now = Clock::now();
    const Clock::duration gap = now - std::exchange(last_beat_, now);
    if (watchers_ > 0 && gap > shortest_stall) stalled_ += std::chrono::ceil<Micros>(gap);
  }

  void work(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (wanted_.wait(lock, stop, [this] { return !(asleep_ = watchers_ == 0); }) &&
           !stop.stop_requested()) {
      wanted_.wait_for(lock, stop, interval, [] { return false; });
      beat();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any wanted_;
  int watchers_{};
  bool asleep_{};
  Clock::time_point last_beat_;
  Micros stalled_{};
  std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

Heartbeat& heartbeat() {
  static Heartbeat only;
  return only;
}

}  // namespace

StallWatch::StallWatch() : before_{heartbeat().add_watchers(1)} {}
StallWatch::StallWatch(const StallWatch& other) : before_{other.before_} { heartbeat().add_watchers(1); }
StallWatch::~StallWatch() { heartbeat().add_watchers(-1); }

Micros StallWatch::stalled() const { return heartbeat().stalled() - before_; }

}  // namespace judged
