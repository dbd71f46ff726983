#pragma once

#include "base/json.hpp"
#include "judged/graders/matches/seat.hpp"

namespace judged {

inline constexpr std::size_t max_response_bytes = 1U << 20U;

// A player's output that its protocol does not allow.
struct BadAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a player's protocol keeps for it from turn to turn.
struct History {
  Json requests = Json::array();
  Json responses = Json::array();
  Json data = "";
  std::optional<std::string> new_globaldata;

  // The JSON input that bots of both protocols get.
  std::string as_input(const Seat& seat) const;
};

// One match's record, as a protocol tells it to the players.
class MatchProtocol {
 public:
  virtual ~MatchProtocol() = default;

  virtual AnswerEnd answer_end(const Seat& seat) const = 0;
  // The name of one of a runtime's option_sets.
  virtual std::string option_set(const Seat& seat) const = 0;

  virtual Prompt ask_judger(const Seat& judger, History& history, const Json& initdata) = 0;
  // Returns its command.
  virtual Json hear_judger(History& history, const Turn& turn) = 0;

  virtual Prompt ask_bot(const Seat& bot, History& history, const Json& request) = 0;
  // Returns what the judger and the log are told. A BadAnswer forfeits the match.
  virtual Json hear_bot(const Seat& bot, History& history, const Turn& turn) = 0;
  virtual void end_round(const Json& responses) = 0;
};

std::unique_ptr<MatchProtocol> neo_protocol(bool long_running);
std::unique_ptr<MatchProtocol> classic_protocol();

// Null unless it is JSON of a sane size.
Json json_or_null(std::string_view text);
// Its bytes as text, and 16 more for each value, which takes that much memory however short it is.
std::size_t weight_of(const Json& value);
// Whether a judger could repeat this response of a bot's and stay well within its own limits.
bool is_modest(const Json& response);
// Where the keep-running marker starts a line. Elsewhere it may be a bot's text, quoted by the judger.
std::size_t find_marker(std::string_view output, std::size_t from = 0);
// A string as it is, and anything else as JSON.
std::string text_of(const Json& value);
// Each without its line end, and as many as asked for. One over max_response_bytes is cut, but stays over.
Words first_lines(std::string_view text, std::size_t count);

}  // namespace judged
