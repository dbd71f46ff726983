// run create, run list and run reset.
#include <algorithm>
#include <array>

#include "judgectl/commands/commands.hpp"
#include "judgectl/host/programs.hpp"
#include "judgectl/host/workspaces.hpp"

namespace judged::ctl {
namespace {

Json wanted_runs(const Arguments& arguments) {
  const Words modes = arguments.has("--mode") ? arguments.listed("--mode") : Words{"iterative"};
  Json runs = Json::array();
  for (const std::string& model : arguments.listed("--model")) {
    for (const std::string& mode : modes) runs.push_back({{"model_name", model}, {"mode", mode}});
  }
  if (const auto run_id = arguments.find("--run-id")) {
    if (runs.size() > 1) throw UsageError{"--run-id names one run. Give one model and one mode with it."};
    runs[0]["run_id"] = *run_id;
  }
  return runs;
}

// How an MCP client starts judge-mcp.
struct Launch {
  std::string program;
  std::string socket;
  std::optional<std::string> wsl_distro;
  std::optional<User> user;
};

Json client_config(const Launch& launch, const Json& run) {
  const std::array<std::array<std::string, 3>, 6> settings{
      {{"JUDGED_SOCKET", "--socket", launch.socket},
       {"AGENT_WORKSPACE", "--workspace", field(run, "workspace")},
       {"MODEL_NAME", "--model", field(run, "model_name")},
       {"MODE", "--mode", field(run, "mode")},
       {"RUN_ID", "--run-id", field(run, "run_id")},
       {"RUN_TOKEN", "--run-token", field(run, "token")}}};
  Json server{{"command", launch.wsl_distro ? "wsl.exe" : launch.program}};
  if (launch.wsl_distro) {
    // Windows variables do not cross into WSL by themselves; arguments do.
    Words words{"-d", *launch.wsl_distro};
    if (launch.user) words.insert(words.end(), {"-u", launch.user->name});
    words.insert(words.end(), {"-e", launch.program});
    for (const auto& [variable, flag, value] : settings) words.insert(words.end(), {flag, value});
    server["args"] = words;
  } else {
    for (const auto& [variable, flag, value] : settings) server["env"][variable] = value;
  }
  return {{"mcpServers", {{"judge", server}}}};
}

Printout create_runs(const Arguments& arguments) {
  // A token is handed out once, so all that can be checked is checked before the runs are made.
  const Json wanted = wanted_runs(arguments);
  const Launch launch{
      .program = sibling_program("judge-mcp"),
      .socket = std::filesystem::absolute(arguments.socket()),
      .wsl_distro = arguments.find("--wsl"),
      .user = arguments.has("--user") ? workspace_owner(arguments.at("--user")) : sudo_user()};
  const Workspaces workspaces{arguments.find("--workspaces").value_or("workspaces"), launch.user};
  if (const auto run_id = arguments.find("--run-id")) workspaces.require_fresh(*run_id);

  const Json problem_ids = ask_daemon(arguments, {"find_problems", {{"globs", arguments.all("--problem")}}})
                               .body.at("problem_ids");

  Json reply = ask_daemon(arguments, {"run_create", {{"runs", wanted}}}).body;
  Page page;
  for (Json& run : reply.at("runs")) {
    run["workspace"] = workspaces.create(field(run, "run_id")).string();
    run["problem_ids"] = problem_ids;
    ask_daemon(arguments, {"run_declare", {{"run_id", run.at("run_id")}, {"problem_ids", problem_ids}}});
    run["client_config"] = client_config(launch, run);
    page.heading("Run " + field(run, "run_id") + ": " + field(run, "model_name") + ", " + field(run, "mode"));
    page.block(json_text(run["client_config"], 2));
  }
  page.paragraph({"Made ", counted(wanted.size(), "run"),
                  ". Paste each config into its MCP client; a token is shown only once."});
  if (problem_ids.empty()) {
    page.warning(
        "these runs declare no problems, so their scores depend on what other runs try. To fix the set, make "
        "them with --problem GLOB, such as --problem '*'.");
  }
  if (!launch.user && ::geteuid() == 0) {
    page.warning(
        "only root can enter these workspaces. If the client runs as another user, make the runs with "
        "--user.");
  }
  if (reply.at("require_run_token") == false) {
    page.warning(
        "require_run_token is off, so a model with a shell can invent a RUN_ID for more attempts. Set "
        "constraints.require_run_token: true in judged's config, and restart it.");
  }
  return {std::move(reply), page.text()};
}

Printout list_runs(const Arguments& arguments) {
  const Json reply = ask_daemon(arguments, {"run_list"}).body;
  std::vector<Page::Row> rows;
  for (const Json& run : reply.at("runs")) {
    rows.push_back({field(run, "run_id"), field(run, "model_name"), field(run, "mode"),
                    time_field(run, "created_at"), run.at("has_token") == true ? "yes" : "no",
                    field(run, "problems"), field(run, "submissions")});
  }
  Page page;
  page.table(
      {{"Run"}, {"Model"}, {"Mode"}, {"Created (UTC)"}, {"Token"}, {"Problems", true}, {"Submissions", true}},
      rows);
  page.paragraph({counted(rows.size(), "run"), "."});
  return {reply, page.text()};
}

Printout reset_run(const Arguments& arguments) {
  const Json wanted = arguments.forwarded({{"RUN", "run_id"}, {"--problem", "problem_id"}});
  const Json reply = ask_daemon(arguments, {"run_reset", wanted}).body;
  Page page;
  page.line({"Archived ", counted(reply.at("archived_submissions"), "submission"), " and ",
             counted(reply.at("archived_lines"), "log line"), "."});
  if (reply.contains("archive_file")) page.line({"The lines are now in ", field(reply, "archive_file"), "."});
  return {reply, page.text()};
}

}  // namespace

Command run_command() {
  const Command create{
      .name = "create",
      .summary = "Make a run, a token, a workspace and a client config for each model and mode",
      .parameters = {{"--model", "A,B", "The models' names", Occurs::at_least_once},
                     {"--mode", "X,Y", "iterative (default), one-shot or both", Occurs::any_times},
                     {"--problem", "GLOB", "The problems that the runs are scored over; repeatable",
                      Occurs::any_times},
                     {"--workspaces", "DIR", "Where the workspaces go (default: ./workspaces)"},
                     {"--user", "NAME", "Who owns them and runs the client (default: you, also under sudo)"},
                     {"--run-id", "ID", "The name of a single run (default: from the model, mode and date)"},
                     {"--wsl", "DISTRO", "Print configs for a Windows client, which launch through wsl.exe"}},
      .examples = {"run create --model alpha,beta --mode iterative,one-shot --problem '*'",
                   "run create --model alpha --run-id trial-1 --user agent --workspaces /srv/workspaces",
                   "run create --model alpha --wsl Ubuntu"},
      .run = create_runs};
  const Command list{.name = "list", .summary = "List the runs", .examples = {"run list"}, .run = list_runs};
  const Command reset{
      .name = "reset",
      .summary = "Give a run its attempts back, and archive its submissions out of reports",
      .parameters = {{"RUN", "", "The run's id", Occurs::once}, {"--problem", "ID", "Only for this problem"}},
      .examples = {"run reset trial-1", "run reset trial-1 --problem sum"},
      .run = reset_run};
  return {.name = "run",
          .summary = "Create, list or reset runs",
          .examples = {create.examples[0], list.examples[0], reset.examples[0]},
          .subcommands = {create, list, reset}};
}

}  // namespace judged::ctl
