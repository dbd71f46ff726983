#include "judged/graders/matches/match.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "judged/graders/matches/player.hpp"
#include "judged/graders/matches/turn_clock.hpp"
#include "judged/graders/recipes.hpp"

namespace judged {
namespace {

// A bot has a budget of its own, so that it cannot void a lost game by filling the log.
constexpr std::size_t max_bot_bytes = 4U << 20U;
constexpr std::size_t max_judger_bytes = 64U << 20U;
// Starting an interpreter can take this long, so quicker turns are not stalling unless their limit is as
// short.
constexpr Micros prompt_turn = std::chrono::milliseconds{100};
// For a gateway to report that a webhook's time is up.
constexpr Micros gateway_grace = std::chrono::seconds{5};
constexpr Micros shortest_alarm = std::chrono::milliseconds{20};

struct Participant {
  Seat seat;
  std::optional<Player> player;
  std::optional<std::string> compile_error;
  History history;
  Prompt prompt;
  Turn turn;
  std::size_t said{};
  Outgoing::Handle call;
  std::weak_ptr<Step::Resume> end_wait;  // held by the call
  TurnClock clock{seat.url.empty() ? seat.limits.cpu : seat.webhook_timeout};
};

Turn turn_of_webhook(const Outgoing::Answer& answer) {
  if (!answer.error.empty()) return {Verdict::RE, "", answer.error};
  Json reply = json_or_null(answer.json);
  if (!reply.is_object() || reply["status"] < 200 || reply["status"] > 299)
    return {Verdict::RE, "",
            "Its webhook answered with the status " +
                (reply.is_object() ? to_text(reply["status"]) : "null") + "."};
  return {Verdict::OK, text_of(reply["body"])};
}

// The judger and the bots that it addresses move in turn. Each step touches only its own participant.
class Match final : public Grader, public std::enable_shared_from_this<Match> {
 public:
  Match(MatchRequest request, const Languages& languages, Outgoing& outgoing)
      : request_{std::move(request)},
        protocol_{*request_.protocol},
        languages_{languages},
        outgoing_{outgoing} {
    for (Seat& seat : request_.seats) everyone_.push_back({std::move(seat)});
  }

  std::vector<Recipe> prepare() override {
    std::vector<Recipe> recipes;
    for (Participant& each : everyone_) {
      const Seat& seat = each.seat;
      if (!seat.url.empty()) continue;
      const Language* found = language_named(languages_, seat.lang);
      if (found == nullptr) {
        each.compile_error = fmt::format("The language {} is not on. These are: {}.", in_quotes(seat.lang),
                                         join(ids_of(languages_)));
        continue;
      }
      const Language& language = *found;
      Recipe& recipe = recipes.emplace_back(recipe_of(language, {.code = seat.source}, seat.limits.memory));
      recipe.role = Recipe::Role::player;
      const auto set = language.option_sets.find(protocol_.option_set(seat));
      if (set != language.option_sets.end()) recipe.source.options = set->second;
    }
    return recipes;
  }

  void receive(std::vector<Compilation> programs) override {
    auto compiled = programs.begin();
    for (Participant& each : everyone_) {
      if (!each.seat.url.empty() || each.compile_error) continue;
      if (compiled->program) {
        each.player.emplace(compiled->program, each.seat.limits, protocol_.answer_end(each.seat));
      } else {
        each.compile_error = head(compiled->diagnostics, 4000);
      }
      ++compiled;
    }
  }

  std::vector<Step> next_steps() override {
    const std::lock_guard lock{mutex_};
    do {
      if (!over_) close_turns();
      if (!over_) (this->*hear_)();
    } while (!over_ && active_.empty());
    std::vector<Step> steps;
    for (Participant* each : over_ ? decltype(active_){} : active_) {
      Step& step = steps.emplace_back(Step{"a match"});
      if (each->player) {
        step.work = [this, each](const Worker& worker) { play(*each, worker); };
      } else {
        step.wait = [this, each](const Step::Resume& resume) { call_webhook(*each, resume); };
      }
    }
    return steps;
  }

  void conclude(Result& result) override {
    const std::lock_guard lock{mutex_};
    if (result.failure) fail("The judge failed: " + result.failure->message);
    Json globaldata = Json::object();
    for (const Participant& each : everyone_) {
      if (each.history.new_globaldata) globaldata[each.seat.id] = *each.history.new_globaldata;
    }
    finish_.update({{"initdata", request_.initdata}, {"lastRound", round_}});
    result.verdict = Verdict::OK;
    result.match =
        std::make_shared<Json>(Json{{"finish", std::move(finish_)}, {"globaldata", std::move(globaldata)}});
  }

 private:
  using Moment = TurnClock::Clock::time_point;

  Participant& judger() { return everyone_.back(); }
  std::span<Participant> bots() { return std::span{everyone_}.first(everyone_.size() - 1); }
  // When these turns began.
  Micros time_left() const { return request_.playing_time - played_; }

  void give_turns(std::vector<Participant*> active, void (Match::*hear)()) {
    active_ = std::move(active);
    hear_ = hear;
  }

  void close_turns() {
    Micros longest{};
    for (Participant* each : active_) longest = std::max(longest, each->clock.close_turn());
    played_ += longest;
    if (time_left() <= Micros{}) run_out_of_time(TurnClock::Clock::now());
  }

  void play(Participant& participant, const Worker& worker) {
    std::unique_lock lock{mutex_};
    if (over_) return;
    const Micros left = time_left();
    lock.unlock();
    std::exchange(participant.turn, {});  // its last output may be large
    participant.turn = participant.player.value().play(participant.prompt, worker, left);
    lock.lock();
    participant.clock.record(std::min(participant.turn.took, left));
  }

  void call_webhook(Participant& bot, const Step::Resume& resume) {
    const std::lock_guard lock{mutex_};
    if (over_) return resume([] {});
    const Json call{{"url", bot.seat.url},
                    {"body", bot.prompt.whole},
                    {"timeout_ms", bot.seat.webhook_timeout / std::chrono::milliseconds{1}}};
    bot.clock.start(std::min(bot.seat.webhook_timeout, time_left()));
    // The answer and the end of the match race to end the step.
    const auto end_wait = std::make_shared<Step::Resume>(
        [resume, ended = std::make_shared<std::atomic_flag>()](std::function<void()> then) {
          if (!ended->test_and_set()) resume(std::move(then));
        });
    bot.end_wait = end_wait;
    bot.call = outgoing_.send(request_.channel, to_text(call),
                              [this, &bot, end_wait](const Outgoing::Answer& answer) {
                                (*end_wait)([this, &bot, answer, at = TurnClock::Clock::now()] {
                                  const std::lock_guard answered{mutex_};
                                  bot.call.reset();
                                  bot.clock.stop(at);
                                  bot.turn = turn_of_webhook(answer);
                                });
                              });
  }

  void after_compiling() {
    std::vector<const Participant*> failed;
    for (const Participant& each : everyone_) {
      Json& entry = finish_["compiles"].emplace_back(Json{
          {"botId", each.seat.id}, {"verdict", name_of(each.compile_error ? Verdict::CE : Verdict::OK)}});
      if (!each.compile_error) continue;
      entry["message"] = *each.compile_error;
      if (&each != &judger()) failed.push_back(&each);
    }
    if (!failed.empty()) return finish_without(failed);
    if (judger().compile_error) return fail("The judger does not compile.");
    watch_the_clock();
    ask_judger();
  }

  // The match's time is that of the longest of each set of turns, so waiting for a worker or a core uses none
  // of it. The sandbox ends a program's turn when that time is up. This ends a webhook's.
  void watch_the_clock() {
    const std::lock_guard lock{mutex_};
    if (over_) return;
    const Moment now = TurnClock::Clock::now();
    const auto lacks_gateway = [&](const Participant& bot) {
      const Micros waited = bot.clock.running_for(now);
      return waited > bot.seat.webhook_timeout + gateway_grace ||
             (waited > Micros{} && !outgoing_.served(request_.channel));
    };
    if (std::ranges::any_of(bots(), lacks_gateway))
      return fail("The match passed its time limit, as no gateway carried a call to a webhook.");
    Micros longest{};
    bool all_had_their_time = true;
    for (const Participant* each : active_) {
      longest = std::max(longest, each->clock.latest(now));
      all_had_their_time &= each->clock.has_ended() || each->clock.latest(now) >= time_left();
    }
    if (longest >= time_left() && all_had_their_time) return run_out_of_time(now);
    request_.set_alarm(std::max(time_left() - longest, shortest_alarm), [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->watch_the_clock();
    });
  }

  // Beside a judger that is slower still, a bot is to blame only for turns past its stated limit.
  bool has_stalled(const Participant& bot, Moment now) {
    const Micros limit = bot.clock.turn_limit();
    const bool outlasts_judger = bot.clock.total(now) > judger().clock.total(now);
    return bot.clock.mean(now) >=
           (outlasts_judger ? std::min(prompt_turn, limit) : std::max(prompt_turn, limit));
  }

  // A losing bot must gain nothing by stalling. The one that went furthest past its limit forfeits, or else
  // the slowest.
  void run_out_of_time(Moment now) {
    const bool overran = std::ranges::any_of(
        bots(), [&](const Participant& bot) { return bot.clock.overrun(now) >= prompt_turn; });
    const auto blame = [&](const Participant& bot) {
      return overran ? bot.clock.overrun(now) : bot.clock.total(now);
    };
    const auto worst = std::ranges::max_element(bots(), {}, blame);
    if (bots().empty() || (!overran && !has_stalled(*worst, now)))
      return fail(fmt::format("The match passed its time limit. The judger took {:.1f} s of it.",
                              to_seconds(judger().clock.total(now))));
    // Noise must not choose between bots that were as slow as each other.
    std::vector<const Participant*> losers;
    for (const Participant& bot : bots()) {
      if (10 * blame(bot) >= 9 * blame(*worst)) losers.push_back(&bot);
    }
    const std::string reason =
        fmt::format("TLE: The match passed its time limit of {} s, and its turns took {:.1f} s{}.",
                    to_seconds(request_.playing_time), to_seconds(blame(*worst)),
                    overran ? " more than their limit" : "");
    finish_.update({{"verdict", "forfeit"}, {"forfeitedBot", worst->seat.id}, {"reason", reason}});
    finish_without(losers);
  }

  void ask_judger() {
    if (++round_ > max_match_rounds) return fail("The match passed its limit of 1,000 rounds.");
    judger().prompt = protocol_.ask_judger(judger().seat, judger().history, request_.initdata);
    give_turns({&judger()}, &Match::after_judger);
  }

  void after_judger() {
    const Turn& turn = judger().turn;
    if (turn.verdict != Verdict::OK)
      return lose_judger(fmt::format("The judger failed with {}: {}", name_of(turn.verdict), turn.detail));
    command_ = protocol_.hear_judger(judger().history, turn);
    const Json word = command_.is_object() ? command_.value("command", Json{}) : Json{};
    if ((word != "request" && word != "finish") || !command_["content"].is_object())
      return lose_judger("The judger printed no command with a content object, but " +
                         in_quotes(turn.output) + ".");
    if ((judger().said += weight_of(command_)) > max_judger_bytes)
      return fail("The judger's commands passed 64 MiB.");
    if (round_ == 1 && command_.contains("initdata")) request_.initdata = command_["initdata"];

    const Json& content = command_["content"];
    std::vector<Participant*> addressed;
    for (Participant& bot : bots()) {
      const auto entry = content.find(bot.seat.id);
      if (word == "finish") {
        finish_["scores"][bot.seat.id] = entry != content.end() && entry->is_number() ? *entry : Json(0);
      } else if (entry != content.end()) {
        bot.prompt = protocol_.ask_bot(bot.seat, bot.history, *entry);
        addressed.push_back(&bot);
      }
    }
    if (word == "request") return give_turns(std::move(addressed), &Match::after_bots);
    if (command_.contains("display")) finish_["display"] = command_["display"];
    finish();
  }

  void after_bots() {
    Json responses = Json::object();
    unanswered_.clear();
    std::vector<const Participant*> failed;
    for (Participant* bot : active_) {
      if (bot->said > max_bot_bytes) bot->turn = {Verdict::OLE, "", "Its responses passed 4 MiB."};
      try {
        const Json& told = responses[bot->seat.id] = protocol_.hear_bot(bot->seat, bot->history, bot->turn);
        bot->said += std::max(weight_of(told), weight_of(bot->history.responses.back()));
        if (bot->history.responses.back().is_null()) unanswered_.push_back(bot);
      } catch (const BadAnswer& why) {
        if (failed.empty())
          finish_.update({{"verdict", "forfeit"}, {"forfeitedBot", bot->seat.id}, {"reason", why.what()}});
        failed.push_back(bot);
      }
    }
    if (!failed.empty()) return finish_without(failed);
    protocol_.end_round(responses);
    Json update{{"round", round_}};
    if (command_.contains("display")) update["display"] = command_["display"];
    finish_["log"].push_back(
        {{"round", round_}, {"judgeCmd", std::move(command_)}, {"botResponses", std::move(responses)}});
    request_.on_round(round_, std::move(update));
    ask_judger();
  }

  // Many classic judgers read a response without looking at its verdict.
  void lose_judger(const std::string& reason) {
    if (unanswered_.empty()) return fail(reason);
    finish_.update({{"verdict", "forfeit"},
                    {"forfeitedBot", unanswered_.front()->seat.id},
                    {"reason", "It gave no response. " + reason}});
    finish_without(unanswered_);
  }

  void finish_without(const std::vector<const Participant*>& losers) {
    for (const Participant& bot : bots())
      finish_["scores"][bot.seat.id] = std::ranges::count(losers, &bot) > 0 ? 0 : 1;
    finish();
  }

  void fail(const std::string& reason) {
    const std::lock_guard lock{mutex_};
    if (over_) return;
    for (const Participant& bot : bots()) finish_["scores"][bot.seat.id] = 0;
    finish_.update({{"verdict", "SE"}, {"reason", reason}});
    finish();
  }

  void finish() {
    over_ = true;
    for (Participant& each : everyone_) {
      if (const auto end_wait = each.end_wait.lock()) (*end_wait)([] {});
      each.call.reset();
    }
  }

  MatchRequest request_;
  MatchProtocol& protocol_;
  const Languages& languages_;
  Outgoing& outgoing_;
  std::vector<Participant> everyone_;

  std::recursive_mutex mutex_;
  std::vector<Participant*> active_;
  void (Match::*hear_)(){&Match::after_compiling};  // once the active ones have had their turns
  std::vector<const Participant*> unanswered_;      // in the last round
  bool over_{};
  std::size_t round_{};
  Micros played_{};  // in the turns that have ended
  Json command_;
  Json finish_{{"scores", Json::object()}, {"log", Json::array()}, {"compiles", Json::array()}};
};

}  // namespace

std::shared_ptr<Grader> match_grader(MatchRequest request, const Languages& languages, Outgoing& outgoing) {
  return std::make_shared<Match>(std::move(request), languages, outgoing);
}

}  // namespace judged
