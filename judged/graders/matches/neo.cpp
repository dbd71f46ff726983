// Botzone Neo's protocol: the judger and the bots all get their history as strings.
#include "base/json_syntax.hpp"
#include "judged/graders/matches/protocol.hpp"

namespace judged {
namespace {

constexpr std::size_t max_neo_data_bytes = 1U << 20U;

bool spells_immodest_json(std::string_view text) {
  if (trim(text).find_first_of("[{") != 0 || !is_json(text)) return false;
  const Json value = json_or_null(text);
  return value.is_null() || !is_modest(value);
}

std::string_view first_line(const Turn& turn) {
  const std::string_view output = trim(turn.output);
  const std::string_view line = output.substr(0, output.find('\n'));
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

class Neo final : public MatchProtocol {
 public:
  explicit Neo(bool long_running) : long_running_{long_running} {}

  AnswerEnd answer_end(const Seat&) const override {
    return long_running_ ? AnswerEnd::line : AnswerEnd::exit;
  }
  std::string option_set(const Seat&) const override { return "neo"; }

  Prompt ask_judger(const Seat& judger, History& history, const Json& initdata) override {
    history.requests.push_back(last_responses_);
    history.requests[0] = text_of(initdata);
    return prompt(judger, history);
  }

  Json hear_judger(History& history, const Turn& turn) override {
    return is_json(first_line(turn)) ? json_or_null(take_response(history, turn, true)) : Json{};
  }

  Prompt ask_bot(const Seat& bot, History& history, const Json& request) override {
    history.requests.push_back(text_of(request));
    return prompt(bot, history);
  }

  Json hear_bot(const Seat& bot, History& history, const Turn& turn) override {
    if (turn.verdict != Verdict::OK) throw BadAnswer{name_of(turn.verdict) + ": " + turn.detail};
    const std::string response = take_response(history, turn, !long_running_);
    if (response.empty()) throw BadAnswer{"Its response was empty."};
    Json parsed = response.size() > max_response_bytes ? Json{} : json_or_null(response);
    // Of an object, never another bot's key, with which it could make that one's move.
    Json told = !parsed.is_object() ? Json(response) : parsed.contains(bot.id) ? parsed[bot.id] : parsed;
    // A judger may itself parse what it is told as a string.
    if (!is_modest(told) || (told.is_string() && spells_immodest_json(text_of(told))))
      throw BadAnswer{"OLE: Its response passed 1 MiB, 16 levels or 2,000 values."};
    return told;
  }

  void end_round(const Json& responses) override { last_responses_ = to_text(responses); }

 private:
  Prompt prompt(const Seat& seat, const History& history) const {
    const std::string input = history.as_input(seat);
    return long_running_ ? Prompt{input + "\n", input + "\n"} : Prompt{input};
  }

  static std::string take_response(History& history, const Turn& turn, bool whole_object_counts) {
    Json fields = json_or_null(first_line(turn));
    if (!fields.is_object()) {
      Words lines = first_lines(trim(turn.output), 3);
      fields = Json::object();
      for (std::size_t i = 0; i < lines.size(); ++i)
        fields[std::array{"response", "data", "globaldata"}.at(i)] = std::move(lines[i]);
    } else if (!fields["response"].is_string() && whole_object_counts) {
      fields["response"] = first_line(turn);
    }
    if (fields["data"].is_string()) history.data = head(text_of(fields["data"]), max_neo_data_bytes);
    if (fields["globaldata"].is_string())
      history.new_globaldata = head(text_of(fields["globaldata"]), max_neo_data_bytes);
    return history.responses.emplace_back(fields["response"].is_string() ? fields["response"] : "");
  }

  bool long_running_;
  std::string last_responses_;
};

}  // namespace

std::unique_ptr<MatchProtocol> neo_protocol(bool long_running) { return std::make_unique<Neo>(long_running); }

}  // namespace judged
