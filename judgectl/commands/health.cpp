// status, reload and doctor.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "judgectl/commands/commands.hpp"
#include "judgectl/host/programs.hpp"
#include "judgectl/host/scope.hpp"
#include "judgectl/remote/gateway_client.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

constexpr const char* installed_config = "/etc/judged/judged.yaml";

// The kernel goes on listing a socket under the name that it was bound to, whatever becomes of the file.
bool has_listener(const std::string& path) {
  constexpr std::string_view listening = " 00010000 ";
  const auto resolved = [](const fs::path& name) {
    std::error_code unreachable;
    const fs::path real = fs::weakly_canonical(fs::absolute(name), unreachable);
    return unreachable ? name : real;
  };
  std::ifstream sockets{"/proc/self/net/unix"};
  for (std::string line; std::getline(sockets, line);) {
    const std::size_t name = line.find(" /");
    if (name != std::string::npos && line.find(listening) < name &&
        resolved(line.substr(name + 1)) == resolved(path))
      return true;
  }
  return false;
}

// What has become of the socket's file, if a daemon runs that nobody can reach through it.
std::optional<std::string> loss_of_socket(const std::string& path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::socket || type == fs::file_type::none || !has_listener(path))
    return std::nullopt;
  return "judged is running, but its socket " + path + " has been " +
         (type == fs::file_type::not_found ? "deleted." : "replaced.");
}

constexpr const char* socket_remedy = "Restart judged, and judged.socket if systemd made the socket.";

Printout cluster_status(const Json& cluster) {
  const Json& queue = cluster.at("queue");
  std::vector<Page::Row> rows;
  for (const Json& node : cluster.at("nodes")) {
    const Page::Span state{field(node, "state"), node.at("state") == "up" ? Tone::good : Tone::doubtful};
    rows.push_back({field(node, "name"), state, field(node, "workers"), field(node, "active"),
                    std::to_string(node.at("silentMs").get<std::int64_t>() / 1000) + " s ago"});
  }
  Page page;
  page.table({{"Node"}, {"State"}, {"Workers", true}, {"Jobs", true}, {"Seen", true}}, rows);
  page.paragraph({"Queue: ", field(queue, "waiting"), " waiting, ", field(queue, "active"), " active, ",
                  counted(queue.at("callbacksOwed"), "callback"), " owed."});
  for (const Json& alert : cluster.value("alerts", Json::array()))
    page.line({{field(alert, "name") + ": ", Tone::bad}, field(alert, "message")});
  return {cluster, page.text()};
}

Printout status(const Arguments& arguments) {
  if (const auto gateway = GatewayClient::from(arguments)) return cluster_status(gateway->cluster());
  if (const auto loss = loss_of_socket(arguments.socket()))
    throw Refusal{"unreachable", *loss + " " + socket_remedy};
  const Json reply = ask_daemon(arguments, {"status"}).body;
  const std::int64_t uptime = reply.at("uptime_seconds");
  const auto of = [&](const char* key) { return field(reply, key); };
  std::vector<Page::Row> rows{
      {"Version", of("version")},
      {"Uptime", fmt::format("{} d {:02}:{:02}:{:02}", uptime / 86400, uptime / 3600 % 24, uptime / 60 % 60,
                             uptime % 60)},
      {"Workers", of("busy_workers") + " of " + of("workers") + " busy, " +
                      counted(reply.at("waiting_tasks"), "task") + " waiting"},
      {"Queue", of("queued_jobs") + " of " + of("max_queue") + " places taken"},
      {"Pending submissions", of("pending_submissions")},
      {"Waiting re-judges", of("waiting_rejudges")},
      {"Problems", of("problems")},
      {"Broken problems",
       reply.at("broken_problems") == 0
           ? Page::Span{"0"}
           : Page::Span{of("broken_problems") + "; `judgectl reload` names them", Tone::bad}},
      {"Run tokens", reply.at("require_run_token") == true ? "required" : "not required"}};
  if (reply.contains("isolation"))
    rows.push_back(
        {"Isolation", of("isolation") + (reply.at("uses_cgroups") == true ? "" : ", without cgroups")});
  if (reply.contains("stored_source_bytes")) {
    const auto megabytes = [&](const char* key) { return reply.at(key).get<std::uint64_t>() >> 20U; };
    rows.push_back({"Stored sources", fmt::format("{} of {} MB", megabytes("stored_source_bytes"),
                                                  megabytes("max_stored_source_bytes"))});
  }
  for (const Json& language : reply.at("languages")) {
    rows.push_back({"Language " + field(language, "id"), field(language, "version")});
    for (const auto& [label, key] :
         {std::pair{"  Packages", "packages"}, {"  Packages for jobs", "job_packages"}}) {
      if (const auto names = language.value(key, Words{}); !names.empty())
        rows.push_back({label, join(names)});
    }
  }
  for (const auto& [label, key] : {std::pair{"Config", "config"},
                                   {"Socket", "socket"},
                                   {"Problems file", "problems_file"},
                                   {"Statements", "statement_dir"},
                                   {"Tests", "data_dir"},
                                   {"State", "state"},
                                   {"Logs", "runs_dir"}}) {
    const std::string path = field(reply.at("paths"), key);
    rows.push_back({label, path.empty() ? "none" : path});
  }
  Page page;
  page.table({{}, {}}, rows);
  for (const Json& alert : reply.value("alerts", Json::array())) {
    page.paragraph({{field(alert, "name") + ": ", alert.at("level") == "error" ? Tone::bad : Tone::doubtful},
                    field(alert, "message")});
    page.line({"Fix: ", field(alert, "fix")});
  }
  return {reply, page.text()};
}

Printout reload(const Arguments& arguments) {
  const Json reply = ask_daemon(arguments, {"reload"}).body;
  const Json& broken = reply.at("broken");
  std::vector<Page::Row> rows;
  for (const Json& each : broken)
    rows.push_back({{"broken", Tone::bad}, field(each, "problem_id"), field(each, "message")});
  for (const Json& each : reply.at("warnings"))
    rows.push_back({{"warning", Tone::doubtful}, field(each, "problem_id"), field(each, "message")});
  Page page;
  page.table({{}, {}, {}}, rows);
  page.paragraph({"Loaded ", counted(reply.at("problems"), "problem"),
                  broken.empty() ? "." : "; left out " + counted(broken.size(), "broken problem") + "."});
  return {reply, page.text(), broken.empty()};
}

// Why the daemon does not answer, if it does not. With socket activation a connection alone proves nothing.
std::optional<std::string> silence_of_daemon(const Arguments& arguments) {
  try {
    protocol::Client{arguments.socket(), std::chrono::seconds{20}}.call({"hello"});
    return std::nullopt;
  } catch (const protocol::Unreachable& error) {
    return error.what();
  }
}

Json check_without_daemon(const Arguments& arguments) {
  Words argv = ::geteuid() == 0 ? in_delegated_scope() : Words{};  // for the trial sandbox
  argv.insert(argv.end(), {sibling_program("judged"), "--check"});
  for (const std::string option : {"--config", "--bank", "--state", "--socket"}) {
    if (arguments.has(option)) argv.insert(argv.end(), {option, arguments.at(option)});
  }
  if (std::error_code unreadable;
      !arguments.has("--config") && (fs::exists(installed_config, unreadable) || unreadable))
    argv.insert(argv.end(), {"--config", installed_config});
  try {
    return parse_json(output_of(argv));
  } catch (const BadJson&) {
    throw Refusal{"internal", "`" + shell_words(argv) + "` gave no result. Run it by hand to see why."};
  }
}

Printout doctor(const Arguments& arguments) {
  const std::optional<std::string> silence = silence_of_daemon(arguments);
  const bool alone =
      silence || arguments.has("--config") || arguments.has("--bank") || arguments.has("--state");
  Json reply = alone ? check_without_daemon(arguments) : ask_daemon(arguments, {"doctor"}).body;
  Json& checks = reply.at("checks");
  if (const auto loss = loss_of_socket(arguments.socket())) {
    checks.push_back({{"name", "socket"}, {"level", "error"}, {"message", *loss}, {"fix", socket_remedy}});
    reply["ok"] = false;
  } else if (silence) {
    checks.push_back(
        {{"name", "daemon"},
         {"level", "warning"},
         {"message", *silence},
         {"fix", "If it is installed as a service, `systemctl status judged` says why it is down."}});
  }
  const std::map<std::string, Tone> tones{
      {"ok", Tone::good}, {"warning", Tone::doubtful}, {"error", Tone::bad}};
  std::map<std::string, std::size_t> counts;
  std::vector<Page::Row> rows;
  for (const Json& check : checks) {
    const std::string level = field(check, "level");
    ++counts[level];
    Page::Row row{{level, tones.at(level)}, field(check, "name")};
    Words lines = split(field(check, "message"), "\n");
    if (check.contains("fix")) lines.push_back("Fix: " + field(check, "fix"));
    for (const std::string& line : lines) {
      row.emplace_back(line);
      rows.push_back(std::exchange(row, Page::Row(2, "")));
    }
  }
  Page page;
  page.table({{}, {}, {}}, rows);
  page.paragraph({counted(counts["error"], "error"), ", ", counted(counts["warning"], "warning"), "."});
  return {reply, page.text(), reply.at("ok") == true};
}

}  // namespace

Command status_command() {
  return {
      .name = "status",
      .summary = "Show the daemon's workers, queue, languages, paths and alerts",
      .parameters = {{"--gateway", "URL", "Show the nodes and the queue behind this judge-gateway instead"},
                     GatewayClient::token_option()},
      .examples = {"status", "status --json", "status --gateway http://localhost:3001"},
      .run = status};
}

Command reload_command() {
  return {.name = "reload",
          .summary = "Read the bank again, and name its broken problems",
          .examples = {"reload"},
          .run = reload};
}

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check the host, runtimes, permissions and bank, with or without a daemon",
          .parameters = {{"--config", "FILE", "Check this config, not the running daemon"},
                         {"--bank", "DIR", "Check this bank, not the running daemon"},
                         {"--state", "DIR", "Check this state folder, not the running daemon"}},
          .examples = {"doctor", "doctor --config judged.yaml --bank problems"},
          .run = doctor};
}

}  // namespace judged::ctl
