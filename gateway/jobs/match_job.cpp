// A game between bots. The daemon plays it; this side stores globaldata and makes the network calls.
#include "base/digest.hpp"
#include "base/json_size.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "gateway/outgoing/call_relay.hpp"
#include "http/client.hpp"
#include "model/verdict.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_players = 64;
constexpr std::size_t max_initdata_bytes = 1U << 20U;

struct MatchRequest {
  Json arguments;                              // of the daemon's `match`
  std::map<std::string, std::string> bot_ids;  // by seat
  std::vector<std::string> webhooks;
  std::string update_url;
};

Json read_webhook_player(const Fields& fields) {
  return {{"url", read_url(fields, "externalUrl")},
          {"timeout_ms", std::llround(fields.number("webhookTimeoutMs", 1, 360'000).value_or(10'000))},
          {"time_limit_ms", 1000},
          {"memory_limit_mb", 256}};
}

void read_player(const std::string& seat, const Fields& fields, MatchRequest& match) {
  const bool webhook = fields.choice("runnerType", {"code", "webhook"}) == "webhook";
  if (webhook && match.arguments["run_mode"] != "restart")
    fields.reject("runnerType", "code in a longrun match");
  Json& player = match.arguments["players"][seat];
  player = webhook ? read_webhook_player(fields)
                   : Json{{"lang", runtime_id(read_name(fields, "language"))},
                          {"source", read_source(fields, "source")}};
  if (!webhook || fields.has("limit")) {
    player["time_limit_ms"] = read_time_limit(fields.required_section("limit"), "time").count();
    player["memory_limit_mb"] = read_memory_limit(fields.section("limit"), "memory").count >> 20U;
  }
  if (fields.flag("simpleIo") == true) player["simple_io"] = true;
  const std::string program = player[webhook ? "url" : "source"];
  if (webhook) match.webhooks.push_back(program);

  const Json& bot_id = fields.value("botId");
  match.bot_ids[seat] = bot_id.is_null()             ? "sha256 " + sha256(program)
                        : bot_id.is_number_integer() ? "id " + to_text(bot_id)
                                                     : "id " + read_name(fields, "botId");
}

MatchRequest read_match_request(const Fields& fields) {
  if (text_size_up_to(max_initdata_bytes, fields.value("initdata")) > max_initdata_bytes)
    fields.reject("initdata", "at most 1 MiB");
  MatchRequest match{.update_url = read_callback_url(fields, "update")};
  match.arguments = {{"protocol", fields.choice("protocol", {"neo", "classic"}).value_or("neo")},
                     {"run_mode", fields.choice("runMode", {"restart", "longrun"}).value_or("restart")},
                     {"initdata", fields.has("initdata") ? fields.value("initdata") : Json("")}};
  const Fields game = fields.required_section("game");
  const Json& seats = fields.value("game");
  if (seats.empty() || seats.size() > max_players) fields.reject("game", "a map of 1 to 64 participants");
  for (const auto& seat : seats.items()) {
    if (seat.key().empty() || seat.key().size() > 64)
      fields.reject("game", "a map whose ids have 1 to 64 bytes");
    read_player(seat.key(), game.required_section(seat.key()), match);
  }
  return match;
}

// A webhook belongs to a player, so it is not sent the callback token.
CallRelay::Carrier webhook_carrier(const Assignment& assignment) {
  const JobServices& services = assignment.services;
  return [&services, headers = services.tracer.headers(assignment.job.id, assignment.job.correlation)](
             const OutgoingCall& call) {
    return http::send({.url = http::Url::parse(call.url),
                       .headers = headers,
                       .body = call.body,
                       .timeout = call.timeout,
                       .max_reply_bytes = max_answer_bytes,
                       .guard = &services.guard,
                       .stop = call.stop});
  };
}

protocol::ProgressHandler update_sender(const Assignment& assignment, const std::string& url) {
  if (url.empty()) return {};
  return [&job = assignment.job,
          send = assignment.services.callbacks.updates_for(assignment.job, url)](const Json& progress) {
    if (!progress.contains("event")) return;
    Json update = progress["event"];
    update["jobId"] = job.id;
    send(to_text(update));
  };
}

// The daemon writes the record in Botzone's words, with "forfeit" among them.
std::string match_label(const Json& finish) {
  for (const Json& compile : finish.value("compiles", Json::array())) {
    if (compile.value("verdict", "") == name_of(Verdict::CE)) return name_of(Verdict::CE);
  }
  return finish.value("verdict", name_of(Verdict::OK));
}

StoredResult run_match(const Assignment& assignment) {
  const JobServices& services = assignment.services;
  MatchRequest match = read_match_request(assignment.request);
  match.arguments["max_seconds"] = services.match_seconds;
  std::string attached;
  for (const auto& [seat, bot_id] : match.bot_ids) {
    const std::string globaldata = services.store.globaldata(bot_id);
    match.arguments["players"][seat]["globaldata_at"] = {{"offset", attached.size()},
                                                         {"size", globaldata.size()}};
    attached += globaldata;
  }
  std::optional<CallRelay> webhooks;
  if (!match.webhooks.empty()) {
    const std::string channel = random_token();
    match.arguments["channel"] = channel;
    webhooks.emplace(services.socket, channel, webhook_carrier(assignment));
  }

  const auto in_play = services.metrics.match_in_play();
  Json played =
      assignment.daemon
          .call({.op = "match", .arguments = std::move(match.arguments), .attachment = std::move(attached)},
                update_sender(assignment, match.update_url))
          .body;
  Json& finish = played.at("finish");
  finish["jobId"] = assignment.job.id;
  StoredResult result{.body = to_text(finish), .label = match_label(finish)};
  for (const auto& written : played["globaldata"].items())
    result.globaldata[match.bot_ids.at(written.key())] = written.value();
  return result;
}

std::vector<std::string> check_match(const Fields& request) {
  MatchRequest match = read_match_request(request);
  if (!match.update_url.empty()) match.webhooks.push_back(match.update_url);
  return std::move(match.webhooks);
}

Json blank_match_result(const Fields& request) {
  Json scores = Json::object();
  for (const auto& seat : request.value("game").items()) {
    if (seat.key() != "judger") scores[seat.key()] = 0;
  }
  return {{"scores", std::move(scores)}, {"log", Json::array()}, {"compiles", Json::array()}};
}

}  // namespace

const JobKind match_kind{check_match, run_match, blank_match_result};

}  // namespace judged::gateway
