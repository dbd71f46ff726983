#include "judged/service/match_request.hpp"

#include <algorithm>
#include <cstring>

#include "judged/graders/matches/match.hpp"
#include "judged/service/replies.hpp"

namespace judged {
namespace {

using protocol::Refusal;
using std::chrono::milliseconds;

constexpr std::size_t max_players = 257;
// A player can hold its memory between turns, so it counts for more in the queue than its source would.
constexpr std::size_t queue_bytes_of_a_player = 4U << 20U;

// Escaped as JSON, what a few bots have stored could pass the size of a request's body.
std::string read_globaldata(Fields& fields, const std::string& attachment) {
  Fields place = fields.section("globaldata_at");
  const auto offset = place.integer("offset", 0, std::ssize(attachment)).value_or(0);
  const auto size = place.integer("size", 0, std::ssize(attachment) - offset).value_or(0);
  return fields.text("globaldata")
      .value_or(attachment.substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(size)));
}

Seat read_seat(const std::string& id, Fields fields, const Languages& languages,
               const std::string& attachment) {
  const std::string file_name = fields.text("file_name").value_or("");
  const Language* by_name = language_of_file(languages, file_name);
  const Micros time = milliseconds{fields.integer("time_limit_ms", 1, 600'000).value_or(1000)};
  const auto memory = static_cast<std::uint64_t>(fields.integer("memory_limit_mb", 1, 1 << 20).value_or(256));
  Seat seat{.id = id,
            .lang = lower_case(fields.text("lang").value_or(by_name != nullptr ? by_name->id : file_name)),
            .source = fields.text("source").value_or(""),
            .limits = {time, 2 * time + milliseconds{100}, mebibytes(memory)},
            .simple_io = fields.flag("simple_io").value_or(false),
            .globaldata = read_globaldata(fields, attachment),
            .url = fields.text("url").value_or(""),
            .webhook_timeout = milliseconds{fields.integer("timeout_ms", 1, 360'000).value_or(10'000)}};
  fields.refuse_unknown();
  if (seat.source.empty() == seat.url.empty()) fields.reject("source", "given, or else a url");
  protocol::check_source_size(seat.source.size());
  return seat;
}

std::vector<Seat> read_seats(Fields& arguments, const Languages& languages, const std::string& attachment) {
  Fields players = arguments.section("players");
  Words ids = players.all_keys();
  if (std::erase(ids, "judger") == 0 || ids.size() >= max_players)
    arguments.reject("players", "a judger and at most 256 bots");
  std::ranges::sort(ids, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  ids.emplace_back("judger");
  std::vector<Seat> seats;
  for (const std::string& id : ids)
    seats.push_back(read_seat(id, players.section(id), languages, attachment));
  return seats;
}

std::unique_ptr<MatchProtocol> read_protocol(Fields& arguments) {
  const std::string name = arguments.text("protocol").value_or("neo");
  const std::string mode = arguments.text("run_mode").value_or("restart");
  if (name != "neo" && name != "classic") arguments.reject("protocol", "neo or classic");
  if (mode != "restart" && mode != "longrun") arguments.reject("run_mode", "restart or longrun");
  return name == "neo" ? neo_protocol(mode == "longrun") : classic_protocol();
}

void serve_match(const Languages& languages, Admission& admission, Engine& engine, Outgoing& outgoing,
                 Fields& arguments, Exchange& exchange) {
  const Json initdata =
      exchange.arguments.is_object() ? exchange.arguments.value("initdata", Json("")) : Json("");
  if (exchange.arguments.is_object()) exchange.arguments.erase("initdata");
  MatchRequest request{
      read_protocol(arguments),
      initdata,
      read_seats(arguments, languages, exchange.attachment),
      arguments.text("channel").value_or(""),
  };
  request.playing_time = from_seconds(arguments.number("max_seconds", 0.001, 86400).value_or(300));
  arguments.refuse_unknown();
  if (request.channel.empty() &&
      std::ranges::any_of(request.seats, [](const Seat& seat) { return !seat.url.empty(); }))
    arguments.reject("channel", "named, for the calls to webhooks");

  const std::shared_ptr<Responder> responder = exchange.responder;
  request.set_alarm = std::bind_front(&Responder::set_deadline, responder);
  request.on_round = [responder](std::size_t round, Json update) {
    responder->event(round, max_match_rounds, std::move(update));
  };
  JobListener listener = listener_for(
      responder, admission.enter_queue(exchange.peer, request.seats.size() * queue_bytes_of_a_player),
      [](const Result& result) {
        if (!result.match) throw Refusal{"internal", result.failure.value().message};
        return protocol::Message{std::move(*result.match)};
      });
  listener.on_progress = {};  // its rounds are its progress
  engine.start(
      match_grader(std::move(request), languages, outgoing),
      {.name = "matches", .user = exchange.peer.uid, .secrecy = Secrecy::open, .jobs_take_turns = true},
      std::move(listener));
}

}  // namespace

void add_match_request(Routes& routes, const Languages& languages, Admission& admission, Engine& engine,
                       Outgoing& outgoing) {
  routes.add("match", Routes::Access::service, [&](Fields& arguments, Exchange& exchange) {
    serve_match(languages, admission, engine, outgoing, arguments, exchange);
    return nullptr;
  });
}

}  // namespace judged
