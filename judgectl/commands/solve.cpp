#include <fmt/core.h>

#include "base/file.hpp"
#include "base/json_syntax.hpp"
#include "judgectl/commands/commands.hpp"
#include "judgectl/remote/gateway_client.hpp"
#include "judgectl/reporting/rendering.hpp"
#include "judgectl/solve/campaign.hpp"

namespace judged::ctl {
namespace {

int whole_option(const Arguments& arguments, const char* name, int least, int most, int usual) {
  return static_cast<int>(arguments.number(name, Digits::whole, least, most).value_or(usual));
}

Endpoint::Settings endpoint_settings(const Arguments& arguments) {
  Endpoint::Settings settings{
      .retries = whole_option(arguments, "--retries", 0, 1000, 8),
      .timeout = std::chrono::seconds{whole_option(arguments, "--timeout", 1, 86400, 1800)}};
  try {
    const http::Url url = http::Url::parse(arguments.at("--url"));
    settings.url = url.completed_with(url.path == "/" ? "/v1/chat/completions" : "/chat/completions");
  } catch (const std::invalid_argument& fault) {
    throw UsageError{std::string{"--url "} + fault.what() + "."};
  }
  if (const auto path = arguments.find("--key-file")) settings.key = read_token_file(*path).first;
  return settings;
}

ConversationRules conversation_rules(const Arguments& arguments) {
  ConversationRules rules{.max_turns = whole_option(arguments, "--max-turns", 1, 10'000, 20),
                          .offers_tools = !arguments.has("--no-tools")};
  if (arguments.has("--max-tokens"))
    rules.max_tokens = whole_option(arguments, "--max-tokens", 1, INT32_MAX, 0);
  for (const std::string& setting : arguments.all("--set")) {
    const std::size_t equals = setting.find('=');
    const std::string key = setting.substr(0, equals);
    if (equals == std::string::npos || key.empty())
      throw UsageError{"--set takes KEY=VALUE, such as temperature=0.6."};
    if (is_one_of(key, "model messages tools stream n") ||
        (rules.max_tokens && key == "max_completion_tokens"))
      throw UsageError{"judgectl solve decides on " + key + " itself. Leave it out of --set."};
    const std::string value = setting.substr(equals + 1);
    rules.parameters[key] = is_json(value) ? parse_json(value) : Json(value);
  }
  return rules;
}

std::map<std::string, Price> prices_of(const Arguments& arguments, const Words& models) {
  std::map<std::string, Price> prices;
  for (const std::string& given : arguments.all("--price")) {
    const std::size_t equals = given.rfind('=');
    const Words amounts = split(given.substr(equals + 1), ",");
    const std::string model = given.substr(0, equals);
    if (equals == std::string::npos || amounts.size() != 2 || std::ranges::count(models, model) == 0)
      throw UsageError{"--price takes a name from --model and two prices, such as " + models[0] + "=0.5,2."};
    const auto amount = [](const std::string& text) {
      return number_in("--price", text, Digits::decimal, 0, 1e6);
    };
    prices[model] = {amount(amounts[0]), amount(amounts[1])};
  }
  return prices;
}

std::vector<PlannedRun> runs_to_solve(const Arguments& arguments, const ConversationRules& rules,
                                      const Words& globs) {
  Json conditions{{"problems", std::set(globs.begin(), globs.end())},
                  {"max_turns", rules.max_turns},
                  {"max_tokens", rules.max_tokens.value_or(0)},
                  {"tools", rules.offers_tools},
                  {"parameters", rules.parameters}};
  if (const auto label = arguments.find("--label")) conditions["label"] = *label;
  const Words modes =
      arguments.has("--mode")
          ? Arguments{{{"--mode", {lower_case(join(arguments.all("--mode"), ","))}}}}.listed("--mode")
          : Words{"iterative"};
  std::vector<PlannedRun> runs;
  for (int repeat = 1; repeat <= whole_option(arguments, "--repeats", 1, 1000, 1); ++repeat) {
    for (const std::string& model : arguments.listed("--model")) {
      for (const std::string& mode : modes) runs.push_back({model, mode, repeat, conditions});
    }
  }
  return runs;
}

void describe_standings(Page& page, const Json& report) {
  const auto hundredths = [](const Json& rate) { return fmt::format("{:.1f}", rate.get<double>() * 100); };
  std::vector<Page::Row> rows;
  for (const Json& row : report.at("summary")) {
    const auto amount = [&](const char* key) { return row.at(key).is_null() ? "" : field(row, key); };
    rows.push_back({field(row, "model"), field(row, "mode"), hundredths(row.at("ac_rate")) + "%",
                    field(row, "untried"), field(row, "interrupted"), amount("prompt_tokens"),
                    amount("completion_tokens"), amount("cost")});
  }
  page.table({{"Model"},
              {"Mode"},
              {"AC rate", true},
              {"Untried", true},
              {"Interrupted", true},
              {"Prompt tokens", true},
              {"Completion tokens", true},
              {"Cost", true}},
             rows);
  page.gap();
  for (const Json& row : report.at("comparisons")) {
    const Json& interval = row.at("difference_ci95");
    if (interval.is_null()) continue;
    page.line({fmt::format("{}, {}: {} points above {} on {} (95%: {} to {}), which is {} noise.",
                           field(row, "model_a"), field(row, "mode"), hundredths(row.at("difference")),
                           field(row, "model_b"), counted(row.at("problems"), "problem"),
                           hundredths(interval.at(0)), hundredths(interval.at(1)),
                           row.at("beyond_noise") == true ? "beyond" : "within")});
  }
}

void describe_tally(Page& page, const CampaignTally& tally, const std::string& folder) {
  Words endings;
  for (const auto& [ending, count] : tally.endings) endings.push_back(fmt::format("{} {}", count, ending));
  page.gap();
  if (!endings.empty()) page.line({"Conversations: ", join(endings), "."});
  if (tally.done_before > 0)
    page.line(
        {fmt::format("{} of them had ended before, as {} shows. For a new evaluation, give another --out.",
                     tally.done_before, folder)});
  if (tally.turns_without_usage > 0)
    page.warning("the endpoint gave no token counts in " + counted(tally.turns_without_usage, "turn") +
                 ", which the totals and --max-tokens therefore miss.");
  for (const auto& [cause, count] : tally.interruptions)
    page.warning(counted(count, "conversation") + " broke off, unscored. " + cause);
  if (!tally.interruptions.empty()) page.line({"Repeat the command to finish them."});
}

Printout solve_problems(const Arguments& arguments) {
  Endpoint endpoint{endpoint_settings(arguments)};
  const Words globs = arguments.has("--problem") ? arguments.all("--problem") : Words{"*"};
  Campaign campaign{.socket = arguments.socket(),
                    .folder = arguments.find("--out").value_or("solve"),
                    .rules = conversation_rules(arguments),
                    .prices = prices_of(arguments, arguments.listed("--model")),
                    .at_once = static_cast<std::size_t>(whole_option(arguments, "--jobs", 1, 1024, 4))};
  campaign.runs = runs_to_solve(arguments, campaign.rules, globs);
  PatientClient daemon{campaign.socket};
  campaign.problem_ids = daemon.call({"find_problems", {{"globs", globs}}}).at("problem_ids");
  campaign.rules.instructions = field(daemon.call({"hello"}).at("server"), "instructions");

  SolvePlan plan{campaign.folder};
  const std::string html = arguments.find("--html").value_or(campaign.folder / "report.html");
  open_file(html, O_WRONLY | O_CREAT, 0644);  // a wrong path shows before the wait
  plan.assign_runs(campaign.runs, daemon);
  ReportOrder order{.formats = {"html"}, .with_json = true, .with_sources = arguments.has("--sources")};
  if (arguments.has("--transcripts")) order.transcripts_folder = campaign.folder;
  for (const PlannedRun& run : campaign.runs) {
    daemon.call({"run_declare", {{"run_id", run.id}, {"problem_ids", campaign.problem_ids}}});
    order.filter.runs.push_back(run.id);
  }
  const CampaignTally tally = carry_on(campaign, endpoint);

  const Rendered rendered = render_report(arguments, order);
  write_file(html, rendered.by_format.at("html"));
  Page page;
  describe_standings(page, rendered.report);
  describe_tally(page, tally, campaign.folder);
  if (plan.has_namesake(campaign.runs[0]))
    page.warning(
        "earlier runs of this model had other settings, and `judgectl report` averages them with these. "
        "--label keeps them apart.");
  page.line({"Wrote ", html, "."});
  return {{{"run_ids", order.filter.runs},
           {"endings", tally.endings},
           {"interruptions", tally.interruptions},
           {"done_before", tally.done_before},
           {"turns_without_usage", tally.turns_without_usage},
           {"summary", rendered.report.at("summary")},
           {"comparisons", rendered.report.at("comparisons")},
           {"html", html}},
          page.text(),
          tally.interruptions.empty()};
}

}  // namespace

Command solve_command() {
  return {
      .name = "solve",
      .summary = "Have models at a chat endpoint solve the problems, and compare them on a page",
      .parameters = {{"--url", "URL", "An OpenAI-compatible API, such as http://127.0.0.1:8000/v1",
                      Occurs::once},
                     {"--model", "A,B", "The models' names at that endpoint", Occurs::at_least_once},
                     {"--mode", "X,Y", "iterative (default), one-shot or both", Occurs::any_times},
                     {"--problem", "GLOB", "Only these problems; repeatable", Occurs::any_times},
                     {"--label", "TEXT",
                      "Follows the models' names in reports, to tell settings or endpoints apart"},
                     {"--repeats", "N", "Runs for each model and mode (default: 1)"},
                     {"--jobs", "N", "Conversations at once (default: 4)"},
                     {"--key-file", "FILE", "Holds the API key"},
                     {"--out", "DIR", "Keeps the transcripts, from which it resumes (default: ./solve)"},
                     {"--html", "FILE", "Where the page goes (default: report.html in that folder)"},
                     {"--sources", "", "Put the submissions' sources into the page"},
                     {"--transcripts", "", "Put the transcripts into the page"},
                     {"--max-turns", "N", "Replies in one conversation (default: 20)"},
                     {"--max-tokens", "N", "Tokens that a model may write in one conversation"},
                     {"--no-tools", "", "Offer no tools, and ask for a program in a code block"},
                     {"--set", "KEY=VALUE", "A parameter of each request; repeatable", Occurs::any_times},
                     {"--price", "MODEL=IN,OUT", "Prices of a million tokens; repeatable", Occurs::any_times},
                     {"--retries", "N", "Further tries after a fault of the endpoint (default: 8)"},
                     {"--timeout", "SECONDS", "The longest wait for one reply (default: 1800)"}},
      .examples =
          {"solve --url http://127.0.0.1:8000/v1 --model alpha,beta --repeats 3 --sources --transcripts",
           "solve --url https://example.org/v1 --key-file key --model alpha --price alpha=0.5,2 --set "
           "temperature=0.6"},
      .run = solve_problems};
}

}  // namespace judged::ctl
