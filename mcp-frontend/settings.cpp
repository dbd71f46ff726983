#include "mcp-frontend/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/number.hpp"
#include "base/time.hpp"
#include "protocol/default_paths.hpp"
#include "protocol/limits.hpp"

namespace judged::mcp {

const char* const usage = R"(Usage: judge-mcp [OPTION]...
Serves the judge's tools to an MCP client over standard input and output, or over HTTP.

  Option             Variable         Meaning
  --socket PATH      JUDGED_SOCKET    judged's socket (default: your own daemon's, or
                                      /run/judged/judged.sock)
  --workspace DIR    AGENT_WORKSPACE  the only tree that init_problem writes to
  --model NAME       MODEL_NAME       recorded with every call (default unknown)
  --mode MODE        MODE             iterative (default) or one-shot
  --run-id ID        RUN_ID           names the experiment (default USER-MODEL-MODE-DATE)
  --run-token TOKEN  RUN_TOKEN        the run's token, if judged requires one
  --mount-root DIR   WSL_MOUNT_ROOT   where WSL mounts Windows drives (default /mnt)
  --wait SECONDS     JUDGED_WAIT      how long a tool call waits for judged to start (default 5)
  --http [ADDR:PORT]                  serve HTTP at /mcp (default 127.0.0.1:3002); a request's
                                      bearer token names its run
  --help, --version

An option beats its variable.
)";

namespace {

struct Option {
  const char* flag;
  const char* variable;
  std::string Settings::*field;
  const char* fallback;
};

constexpr std::array options{
    Option{"--socket", "JUDGED_SOCKET", &Settings::socket, ""},
    Option{"--workspace", "AGENT_WORKSPACE", &Settings::workspace, ""},
    Option{"--model", "MODEL_NAME", &Settings::model, "unknown"},
    Option{"--mode", "MODE", &Settings::mode, "iterative"},
    Option{"--run-id", "RUN_ID", &Settings::run_id, ""},
    Option{"--run-token", "RUN_TOKEN", &Settings::run_token, ""},
    Option{"--mount-root", "WSL_MOUNT_ROOT", &Settings::mount_root, "/mnt"},
    Option{"--wait", "JUDGED_WAIT", &Settings::wait, "5"},
};

std::string variable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

Settings read_flags(const std::vector<std::string>& arguments) {
  Settings settings;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const std::size_t equals = word->find('=');
    const std::string flag = word->substr(0, equals);
    if (flag == "--http") {
      const bool value_follows = word + 1 != arguments.end() && !word[1].starts_with('-');
      settings.http = equals != std::string::npos ? word->substr(equals + 1) : value_follows ? *++word : "";
      if (settings.http.empty()) settings.http = "127.0.0.1:3002";
      continue;
    }
    const auto* option = std::ranges::find(options, flag, &Option::flag);
    if (option == options.end()) throw std::invalid_argument{"unknown option " + in_quotes(flag)};
    if (equals != std::string::npos) {
      settings.*option->field = word->substr(equals + 1);
    } else if (++word != arguments.end()) {
      settings.*option->field = *word;
    } else {
      throw std::invalid_argument{flag + " needs a value"};
    }
  }
  return settings;
}

std::chrono::seconds read_wait(const std::string& text) {
  constexpr unsigned most = 3600;
  if (const auto seconds = parse_number<unsigned>(text); seconds && *seconds <= most)
    return std::chrono::seconds{*seconds};
  throw std::invalid_argument{"--wait or JUDGED_WAIT must be whole seconds from 0 to " +
                              std::to_string(most) + ", not " + in_quotes(text)};
}

// A run id names a file, while a model's name may be like "vendor/model:tag".
std::string file_name_part(std::string_view text, std::size_t max_bytes) {
  std::string part{head(text, max_bytes)};
  const auto unsafe = [](unsigned char c) { return c <= ' ' || c == '/' || c == '\\' || c == ':'; };
  std::ranges::replace_if(part, unsafe, '_');
  return part;
}

std::string default_run_id(const Settings& settings, std::string user, std::time_t now) {
  if (user.empty()) user = "uid" + std::to_string(::getuid());
  const std::string date = replace_all(iso_time(std::chrono::seconds{now}).substr(0, 10), "-", "");
  return join(
      {file_name_part(user, 32), file_name_part(settings.model, 72), file_name_part(settings.mode, 12), date},
      "-");
}

}  // namespace

Settings read_settings(const std::vector<std::string>& arguments, const Environment& environment,
                       std::time_t now) {
  Settings settings = read_flags(arguments);
  for (const Option& option : options) {
    std::string& value = settings.*option.field;
    if (value.empty()) value = variable(environment, option.variable);
    if (value.empty()) value = option.fallback;
  }
  if (settings.socket.empty()) settings.socket = protocol::socket_to_connect_to();
  if (settings.run_id.empty()) settings.run_id = default_run_id(settings, variable(environment, "USER"), now);
  settings.wsl_distribution = variable(environment, "WSL_DISTRO_NAME");
  settings.daemon_wait = read_wait(settings.wait);
  return settings;
}

std::vector<std::string> ignored_variables(const Environment& environment) {
  std::vector<std::string> names;
  for (const auto& [name, value] : environment) {
    if (name.starts_with("JUDGE0_")) names.push_back(name);
  }
  return names;
}

}  // namespace judged::mcp
