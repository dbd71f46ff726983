#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "base/units.hpp"

namespace judged {

// The time that one participant's turns have taken, with the turn that is under way.
class TurnClock {
 public:
  using Clock = std::chrono::steady_clock;

  explicit TurnClock(Micros turn_limit) : turn_limit_{turn_limit} {}

  // For a turn that was timed elsewhere.
  void record(Micros taken) {
    ended_ = taken;
    ++turns_;
  }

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
    earlier_overrun_ += overrun_of(taken);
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
  // The time that turns took beyond their limit.
  Micros overrun(Clock::time_point now) const { return earlier_overrun_ + overrun_of(latest(now)); }
  Micros turn_limit() const { return turn_limit_; }

 private:
  // A turn that uses its whole limit is measured as a little longer.
  Micros overrun_of(Micros taken) const {
    const Micros noise = std::max<Micros>(turn_limit_ / 20, std::chrono::milliseconds{30});
    return taken > turn_limit_ + noise ? taken - turn_limit_ : Micros{};
  }

  Micros turn_limit_;
  std::optional<Clock::time_point> started_;
  std::optional<Micros> ended_;
  Micros counted_{};
  Micros earlier_{};
  Micros earlier_overrun_{};
  int turns_{};
};

}  // namespace judged
