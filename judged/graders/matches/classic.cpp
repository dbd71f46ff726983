// Classic Botzone's protocol: values are native JSON, and the judger gets the whole log and rules on
// failures.
#include <algorithm>
#include <sstream>

#include "judged/graders/matches/protocol.hpp"

namespace judged {
namespace {

constexpr std::size_t max_debug_bytes = 1024;
constexpr std::size_t max_classic_data_bytes = 100U << 10U;

// x0 y0 x1 y1, as the games that have a text form order them.
Words keys_in_text_order(const Json& object) {
  Words keys;
  for (const auto& [key, value] : object.items()) keys.push_back(key);
  std::ranges::stable_sort(
      keys, {}, [](const std::string& key) { return key.substr(key.find_last_not_of("0123456789") + 1); });
  return keys;
}

std::string as_simple_text(const Json& value) {
  if (!value.is_structured()) return value.is_null() ? "" : text_of(value);
  Words parts;
  if (value.is_object()) {
    for (const std::string& key : keys_in_text_order(value)) parts.push_back(text_of(value[key]));
  } else {
    for (const Json& item : value) parts.push_back(text_of(item));
  }
  return join(parts, " ");
}

// A move has the shape of the request, which is the rival's move.
Json from_simple_text(const std::string& line, const Json& request) {
  if (!request.is_object() || line.size() > max_response_bytes) return line;
  Words words;
  std::istringstream stream{line};
  for (std::string word; words.size() <= request.size() && stream >> word;) words.push_back(word);
  if (request.size() != words.size()) return line;
  Json move = Json::object();
  for (const std::string& key : keys_in_text_order(request)) {
    const std::string& word = words[move.size()];
    const Json number = json_or_null(word);
    move[key] = number.is_number() ? number : Json(word);
  }
  return move;
}

std::string_view before_marker(const Turn& turn) {
  return trim(std::string_view{turn.output}.substr(0, find_marker(turn.output)));
}

Json object_in(std::string_view output) {
  const Json whole = json_or_null(output);
  return whole.is_object() ? whole : json_or_null(output.substr(0, output.find('\n')));
}

Json simple_fields(std::string_view output, const Json& request) {
  const Words lines = first_lines(output, 4);
  if (lines.empty()) return nullptr;
  Json fields{{"response", from_simple_text(lines[0], request)}};
  for (std::size_t i = 1; i < lines.size(); ++i)
    fields[std::array{"debug", "data", "globaldata"}.at(i - 1)] = lines[i];
  return fields;
}

// In Botzone's words, which add NJ for output that is not its JSON.
std::optional<std::string> fault_of(const Turn& turn, const Json& fields) {
  if (turn.verdict != Verdict::OK) return name_of(turn.verdict);
  if (!fields.contains("response")) return "NJ";
  return is_modest(fields["response"]) ? std::nullopt : std::optional{name_of(Verdict::OLE)};
}

Json measured(const Turn& turn, const std::string& verdict = name_of(Verdict::OK)) {
  return {{"verdict", verdict},
          {"time", turn.cpu / std::chrono::milliseconds{1}},
          {"memory", turn.memory.count >> 20U}};
}

class Classic final : public MatchProtocol {
 public:
  // Many programs read to the end of their input, so it stays open only for one that may keep running.
  AnswerEnd answer_end(const Seat& seat) const override {
    return seat.source.find("BOTZONE_REQUEST_KEEP_RUNNING") != std::string::npos ? AnswerEnd::marker
                                                                                 : AnswerEnd::exit;
  }

  std::string option_set(const Seat& seat) const override {
    return seat.source.find("jsoncpp/json") != std::string::npos ? "jsoncpp" : "classic";
  }

  Prompt ask_judger(const Seat&, History&, const Json& initdata) override {
    return {"{\"log\":[" + log_ + "],\"initdata\":" + to_text(initdata) + "}\n", last_responses_ + "\n"};
  }

  Json hear_judger(History&, const Turn& turn) override {
    Json entry = measured(turn);
    entry["output"] = object_in(before_marker(turn));
    log_ += (log_.empty() ? "" : ",") + to_text(entry);
    return std::move(entry["output"]);
  }

  Prompt ask_bot(const Seat& bot, History& history, const Json& request) override {
    history.requests.push_back(request);
    if (!bot.simple_io) return {history.as_input(bot) + "\n", to_text(request) + "\n"};
    Words lines{std::to_string(history.requests.size())};
    for (std::size_t i = 0; i < history.requests.size(); ++i) {
      lines.push_back(as_simple_text(history.requests[i]));
      if (i < history.responses.size()) lines.push_back(as_simple_text(history.responses[i]));
    }
    lines.insert(lines.end(), {text_of(history.data), history.new_globaldata.value_or(bot.globaldata)});
    return {join(lines, "\n") + "\n", as_simple_text(request) + "\n"};
  }

  Json hear_bot(const Seat& bot, History& history, const Turn& turn) override {
    const std::string_view output = before_marker(turn);
    Json fields = bot.simple_io ? simple_fields(output, history.requests.back()) : object_in(output);
    if (const auto fault = fault_of(turn, fields)) {
      history.responses.push_back(nullptr);
      return measured(turn, *fault);
    }
    Json entry = measured(turn);
    entry["response"] = history.responses.emplace_back(std::move(fields["response"]));
    if (fields.contains("debug")) entry["debug"] = head(text_of(fields["debug"]), max_debug_bytes);
    if (fields.contains("data")) {
      const std::string data = text_of(fields["data"]);
      history.data =
          data.size() <= max_classic_data_bytes ? fields["data"] : Json(head(data, max_classic_data_bytes));
    }
    if (fields.contains("globaldata"))
      history.new_globaldata = head(text_of(fields["globaldata"]), max_classic_data_bytes);
    return entry;
  }

  void end_round(const Json& responses) override {
    last_responses_ = to_text(responses);
    log_ += "," + last_responses_;
  }

 private:
  std::string log_;
  std::string last_responses_;
};

}  // namespace

std::unique_ptr<MatchProtocol> classic_protocol() { return std::make_unique<Classic>(); }

}  // namespace judged
