#pragma once

#include "judged/graders/judge.hpp"
#include "judged/graders/matches/protocol.hpp"

namespace judged {

inline constexpr std::size_t max_match_rounds = 1000;

struct MatchRequest {
  std::unique_ptr<MatchProtocol> protocol;
  Json initdata;
  std::vector<Seat> seats;  // the judger is last
  std::string channel;
  Lane lane;
  Micros playing_time{};  // for all turns together
};

// Called from the workers.
struct MatchListener {
  std::function<bool()> abandoned;
  // Calls `action` after a while, unless the match has ended.
  std::function<void(Micros delay, std::function<void()> action)> set_alarm;
  std::function<void(std::size_t round, Json update)> on_round;
  std::function<void(Json result)> on_done;
};

// Each compile and each turn is a task, so a match holds no worker while it waits.
void start_match(const Judge& judge, const Languages& languages, MatchRequest request,
                 MatchListener listener);

}  // namespace judged
