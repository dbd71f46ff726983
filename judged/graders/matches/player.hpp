#pragma once

#include "judged/engine/grader.hpp"
#include "judged/graders/matches/seat.hpp"

namespace judged {

// A compiled seat, and its process while that lives on between turns.
class Player {
 public:
  Player(std::shared_ptr<const Program> program, Limits limits, AnswerEnd end)
      : program_{std::move(program)}, limits_{limits}, turn_wall_{limits.wall}, end_{end} {}

  // The turn is cut short once it has taken `time_left`. Throws if the judge fails.
  Turn play(const Prompt& prompt, const Worker& worker, Micros time_left);

 private:
  Turn run_to_its_end(const std::string& input, const Worker& worker) const;
  Turn converse(std::string_view input);
  std::optional<std::size_t> length_of_answer(std::string_view output, std::size_t fresh_from) const;
  Turn pause(std::string answer);

  std::shared_ptr<const Program> program_;
  Limits limits_;     // of this turn
  Micros turn_wall_;  // while the match has time enough
  AnswerEnd end_;
  std::optional<Process> process_;
  Fd input_;
};

}  // namespace judged
