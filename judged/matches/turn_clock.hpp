#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "sandbox/units.hpp"

namespace judged {

// The time that one participant's turns have taken, with the turn that is under way.
class TurnClock {
 public:
  using Clock = std::chrono::steady_clock;

  // No more than `counted` of this turn counts.
  void start(Micros counted) {
    counted_ = counted;
    started_ = Clock::now();
    ++turns_;
  }

  void stop(Clock::time_point at = Clock::now()) {
    ended_ = latest(at);
    started_.reset();
  }

  // After this, latest() is zero until the next turn starts.
  Micros close_turn() {
    const Micros taken = std::exchange(ended_, std::nullopt).value_or(Micros{});
    earlier_ += taken;
    return taken;
  }

  bool has_ended() const { return ended_.has_value(); }
  // Zero unless a turn is under way.
  Micros running_for(Clock::time_point now) const {
    return std::chrono::duration_cast<Micros>(now - started_.value_or(now));
  }
  Micros latest(Clock::time_point now) const { return ended_.value_or(std::min(counted_, running_for(now))); }
  Micros total(Clock::time_point now) const { return earlier_ + latest(now); }
  Micros mean(Clock::time_point now) const { return total(now) / std::max(turns_, 1); }

 private:
  std::optional<Clock::time_point> started_;
  std::optional<Micros> ended_;
  Micros counted_{};
  Micros earlier_{};
  int turns_{};
};

}  // namespace judged
