#pragma once

#include "judged/engine/grader.hpp"
#include "judged/engine/outgoing.hpp"
#include "judged/graders/matches/protocol.hpp"

namespace judged {

inline constexpr std::size_t max_match_rounds = 1000;

struct MatchRequest {
  std::unique_ptr<MatchProtocol> protocol;
  Json initdata;
  std::vector<Seat> seats;  // the judger is last
  std::string channel;
  Micros playing_time{};  // for all turns together
  // Calls `action` after a while, unless the match has ended.
  std::function<void(Micros delay, std::function<void()> action)> set_alarm;
  std::function<void(std::size_t round, Json update)> on_round;
};

// Each turn is a step, so a match holds no worker while it waits. Its record is the result's `match`.
std::shared_ptr<Grader> match_grader(MatchRequest request, const Languages& languages, Outgoing& outgoing);

}  // namespace judged
