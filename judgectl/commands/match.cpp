#include <fmt/core.h>

#include <algorithm>

#include "base/file.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/commands/commands.hpp"
#include "model/codec.hpp"

namespace judged::ctl {
namespace {

struct Contestant {
  std::string file;
  Json player;
  int wins{};
  int draws{};
  int losses{};
  int forfeits{};
  double score{};
};

Contestant contestant_in(const std::string& file, const Arguments& arguments) {
  Json player = arguments.forwarded({{"--time", "time_limit_ms"}, {"--memory", "memory_limit_mb"}});
  player.update({{"file_name", file}, {"source", read_source(file)}});
  if (std::ranges::count(arguments.all("--simple-io"), file) > 0) player["simple_io"] = true;
  return {file, std::move(player)};
}

void tally(const Json& finish, const std::vector<Contestant*>& seated) {
  std::vector<double> scores;
  for (std::size_t seat = 0; seat < seated.size(); ++seat)
    scores.push_back(finish.at("scores").at(std::to_string(seat)));
  const double best = std::ranges::max(scores);
  const bool shared = std::ranges::count(scores, best) > 1;
  for (std::size_t seat = 0; seat < seated.size(); ++seat) {
    Contestant& bot = *seated[seat];
    bot.score += scores[seat];
    ++(scores[seat] < best ? bot.losses : shared ? bot.draws : bot.wins);
    bot.forfeits += field(finish, "forfeitedBot") == std::to_string(seat) ? 1 : 0;
  }
}

// Returns the finish body. Each bot's globaldata follows it from game to game.
Json play_game(protocol::Client& daemon, Json request, Contestant& judger,
               const std::vector<Contestant*>& seated) {
  std::map<std::string, Contestant*> by_id{{"judger", &judger}};
  for (std::size_t seat = 0; seat < seated.size(); ++seat) by_id[std::to_string(seat)] = seated[seat];
  for (const auto& [id, contestant] : by_id) request["players"][id] = contestant->player;
  Json result = daemon.call({"match", std::move(request)}).body;
  for (const auto& [id, data] : result.at("globaldata").items()) by_id.at(id)->player["globaldata"] = data;
  Json& finish = result.at("finish");
  for (const auto& [id, contestant] : by_id) finish["seats"][id] = contestant->file;
  return std::move(finish);
}

// Returns whether further games could go otherwise.
bool tell_of_trouble(Page& page, std::size_t game, const Json& finish) {
  bool compiled = true;
  for (const Json& compile : finish.at("compiles")) {
    if (compile.at("verdict").get<Verdict>() == Verdict::OK) continue;
    page.line({verdict(Verdict::CE), "  ", field(finish.at("seats"), field(compile, "botId"))});
    page.block(field(compile, "message"));
    compiled = false;
  }
  if (compiled && finish.contains("reason")) {
    const std::string who = field(finish.at("seats"), field(finish, "forfeitedBot"));
    page.line(
        {fmt::format("Game {}: {}", game, who.empty() ? "" : who + " forfeits. "), field(finish, "reason")});
  }
  return compiled;
}

Printout play_match(const Arguments& arguments) {
  const auto games =
      static_cast<std::size_t>(arguments.number("--games", Digits::whole, 1, 999999).value_or(1));
  Contestant judger = contestant_in(arguments.at("JUDGER"), arguments);
  std::vector<Contestant> bots;
  for (const std::string& file : arguments.all("BOT")) bots.push_back(contestant_in(file, arguments));
  for (const std::string& file : arguments.all("--simple-io")) {
    if (std::ranges::count(bots, file, &Contestant::file) == 0)
      throw UsageError{"--simple-io names " + in_quotes(file) + ", which is none of the bots."};
  }
  std::vector<Contestant*> seated;
  seated.reserve(bots.size());
  for (Contestant& bot : bots) seated.push_back(&bot);
  const Json request = arguments.forwarded({{"--protocol", "protocol"},
                                            {"--run-mode", "run_mode"},
                                            {"--initdata", "initdata"},
                                            {"--max-seconds", "max_seconds"}});

  protocol::Client daemon{arguments.socket()};
  const std::string log_name = arguments.find("--log").value_or("match.jsonl");
  const Fd log = open_file(log_name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  Page page;
  std::size_t played = 0;
  std::size_t void_games = 0;
  for (ProgressBar bar{"match"}; played + void_games < games;) {
    bar.show(played + void_games, games);
    const Json finish = play_game(daemon, request, judger, seated);
    write_all(log.get(), to_text(finish) + "\n");
    const bool compiled = tell_of_trouble(page, played + void_games + 1, finish);
    const bool counts = compiled && field(finish, "verdict") != "SE";
    ++(counts ? played : void_games);
    if (!compiled) break;
    if (counts) tally(finish, seated);
    std::rotate(seated.begin(), seated.begin() + 1, seated.end());
  }

  Json table = Json::array();
  std::vector<Page::Row> rows;
  for (const Contestant& bot : bots) {
    const Json& row = table.emplace_back(Json{{"file", bot.file},
                                              {"wins", bot.wins},
                                              {"draws", bot.draws},
                                              {"losses", bot.losses},
                                              {"forfeits", bot.forfeits},
                                              {"score", tidy_number(bot.score)}});
    rows.push_back({bot.file, field(row, "wins"), field(row, "draws"), field(row, "losses"),
                    field(row, "forfeits"), field(row, "score")});
  }
  page.gap();
  page.table(
      {{"Bot"}, {"Wins", true}, {"Draws", true}, {"Losses", true}, {"Forfeits", true}, {"Score", true}},
      rows);
  page.paragraph({counted(played, "game"), ". The log is in ", log_name, "."});
  return {{{"games", played}, {"void_games", void_games}, {"bots", table}, {"log", log_name}},
          page.text(),
          void_games == 0};
}

}  // namespace

Command match_command() {
  return {
      .name = "match",
      .summary = "Let bots play each other under a judger",
      .parameters = {{"JUDGER", "", "The game's source", Occurs::once},
                     {"BOT", "", "Each bot's source, in the order of their seats", Occurs::at_least_once},
                     {"--games", "N", "Play this many, moving everyone on by one seat each time (default 1)"},
                     {"--protocol", "NAME", "neo (default) or classic"},
                     {"--run-mode", "MODE", "restart (default) or longrun"},
                     {"--simple-io", "BOT", "This classic bot uses simple input and output",
                      Occurs::any_times},
                     {"--initdata", "TEXT", "The judger's first input"},
                     {"--time", "MS", "CPU time for each turn (default 1000)"},
                     {"--memory", "MB", "Memory for each program (default 256)"},
                     {"--max-seconds", "N", "For each game (default 300)"},
                     {"--log", "FILE", "Gets a line for each game (default match.jsonl)"}},
      .examples = {"match judger.py mine.cpp theirs.py --games 20",
                   "match Go.py3 a.cpp b.py --protocol classic"},
      .run = play_match};
}

}  // namespace judged::ctl
