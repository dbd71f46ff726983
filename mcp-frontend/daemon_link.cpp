#include "mcp-frontend/daemon_link.hpp"

#include <cerrno>
#include <cstdio>
#include <thread>

#include "base/json_size.hpp"
#include "base/text.hpp"
#include "mcp-frontend/json_rpc.hpp"
#include "mcp-frontend/windows_paths.hpp"
#include "mcp-frontend/workspace.hpp"

namespace judged::mcp {
namespace {

using protocol::Client;
using protocol::Refusal;

// For requests that a client's start-up or a refusal should not wait on.
constexpr std::chrono::seconds short_patience{1};
constexpr std::chrono::milliseconds connect_interval{50};
// Clients cut longer instructions.
constexpr std::size_t max_instructions_bytes = 2000;

std::string* string_at(Json& object, const char* key) {
  return object.contains(key) ? object[key].get_ptr<std::string*>() : nullptr;
}

// judged accepts a number for a name.
std::string name_at(const Json& arguments, const char* key, std::size_t max_bytes = SIZE_MAX) {
  const auto value = arguments.find(key);
  if (value == arguments.end()) return "";
  if (value->is_string()) return std::string{head(value->get_ref<const std::string&>(), max_bytes)};
  return value->is_number() ? to_text(*value) : "";
}

std::vector<ProblemFile> unpack_files(const protocol::Message& problem) {
  std::vector<ProblemFile> files;
  std::string_view rest = problem.attachment;
  for (const Json& file : problem.body.at("files")) {
    const auto size = file.at("size").get<std::size_t>();
    files.push_back({file.at("path").get<std::string>(), rest.substr(0, size)});
    rest = rest.substr(size);
  }
  return files;
}

// They end the attachment.
std::vector<Image> images_in(const protocol::Message& reply) {
  const Json figures = reply.body.value("figures", Json::array());
  std::size_t start = reply.attachment.size();
  for (const Json& figure : figures) start -= figure.at("size").get<std::size_t>();
  std::vector<Image> images;
  for (const Json& figure : figures) {
    images.push_back({figure.at("mime_type"), reply.attachment.substr(start, figure.at("size"))});
    start += images.back().bytes.size();
  }
  return images;
}

const char* list_for(const std::filesystem::path& file) {
  return *file.begin() == "sample"   ? "sample_files"
         : *file.begin() == "grader" ? "grader_files"
                                     : "statement_files";
}

// Lists as many samples as fit the reply.
void add_sample_files(Json& reply, const std::vector<ProblemFile>& files, const std::string& statement_name,
                      const std::string& template_name) {
  reply["sample_files"] = Json::array();
  reply["sample_files_omitted"] = files.size();
  std::size_t bytes = to_text(reply).size();
  std::size_t omitted = 0;
  for (const ProblemFile& file : files) {
    if (file.path == statement_name || file.path == template_name) continue;
    bytes += to_text(file.path.string()).size() + 1;
    if (bytes <= protocol::max_tool_reply_bytes) {
      reply[list_for(file.path)].push_back(file.path.string());
    } else {
      ++omitted;
    }
  }
  reply["sample_files_omitted"] = omitted;
  if (omitted == 0) reply.erase("sample_files_omitted");
}

// A model that was given a Windows workspace has Windows file tools, and writes relative paths their way.
ProblemFolder write_to_workspace(const Settings& settings, std::string target, const std::string& problem_id,
                                 const std::vector<ProblemFile>& files) {
  const WslView wsl{settings.mount_root, settings.wsl_distribution};
  const std::string workspace = to_linux_path(settings.workspace, wsl, "AGENT_WORKSPACE");
  if (target.empty() || target == "null") return write_problem(workspace, problem_id, files);
  target = to_linux_path(target, wsl, "target_dir");
  if (is_windows_path(settings.workspace)) target = replace_all(target, "\\", "/");
  return write_problem(workspace, target, files);
}

std::string windows_name(const std::string& workspace, const ProblemFolder& folder) {
  const std::string root = workspace.substr(0, workspace.find_last_not_of("\\/") + 1);
  return replace_all(root + "/" + folder.relative.string(), "/", "\\");
}

}  // namespace

DaemonLink::DaemonLink(Settings settings)
    : settings_{std::move(settings)},
      caller_{{"run_id", settings_.run_id},
              {"model_name", settings_.model},
              {"mode", settings_.mode},
              {"token", settings_.run_token}} {
  if (settings_.run_id.empty()) caller_ = {{"token", settings_.run_token}};
}

ServerIdentity DaemonLink::identify() const {
  ServerIdentity identity{"judged", JUDGED_VERSION, default_instructions(situation())};
  try {
    Json server = Client{settings_.socket, short_patience}.call({.op = "hello"}).body["server"];
    const auto take = [&](const char* key, std::string& into) {
      if (const std::string* text = string_at(server, key); text != nullptr && !text->empty()) into = *text;
    };
    take("name", identity.name);
    take("version", identity.version);
    take("instructions", identity.instructions);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "judge-mcp: %s\n", error.what());
  }
  if (identity.instructions.size() > max_instructions_bytes) {
    std::fprintf(stderr,
                 "judge-mcp: server.instructions is cut to %zu bytes; shorten it in judged's config\n",
                 max_instructions_bytes);
    identity.instructions.resize(head(identity.instructions, max_instructions_bytes).size());
  }
  return identity;
}

ToolReply DaemonLink::run(ToolCall call) const {
  protocol::Message reply = exchange(prepare(call), call);
  std::vector<Image> images = images_in(reply);
  return {call.tool == "init_problem" ? init_problem(call, reply) : std::move(reply.body), std::move(images)};
}

void DaemonLink::log_refusal(const ToolCall& call, const std::string& message) const {
  Json arguments{{"tool", call.tool}, {"message", head(message, 1000)}};
  if (const std::string problem_id = name_at(call.arguments, "problem_id", 200); !problem_id.empty()) {
    arguments["problem_id"] = problem_id;
  }
  try {
    Client{settings_.socket, short_patience}.call({"refused", std::move(arguments), caller_});
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "judge-mcp: a refused call was not logged: %s\n", error.what());
  }
}

// Refuses only what cannot be sent or carried out here. judged checks the rest.
protocol::Request DaemonLink::prepare(ToolCall& call) const {
  try {
    if (call.tool == "init_problem" && settings_.workspace.empty()) {
      throw Refusal{"forbidden",
                    "AGENT_WORKSPACE is not set, so init_problem has nowhere to write. Call get_problem with "
                    "statement: true instead, or ask the user to set it, "
                    "or --workspace, to a folder in this MCP server's configuration."};
    }
    if (const Json& target = rpc::member(call.arguments, "target_dir");
        target.is_structured() || target.is_boolean()) {
      throw Refusal{"bad_request", "target_dir must be a string. Leave it out to use the default folder."};
    }
    if (call.arguments.contains("stdin_attached")) {
      throw Refusal{"bad_request", "Unknown argument \"stdin_attached\". Leave it out."};
    }
    if (const std::string* code = string_at(call.arguments, "code"))
      protocol::check_source_size(code->size());
    std::string attachment;
    if (std::string* input = string_at(call.arguments, "stdin");
        input != nullptr && call.tool == "run_test") {
      protocol::check_stdin_size(input->size());
      attachment = std::move(*input);
      call.arguments.erase("stdin");
      call.arguments["stdin_attached"] = true;
    }
    protocol::check_request_sizes(
        {.body = text_size_up_to(protocol::max_request_body_bytes, call.arguments)});
    return {call.tool, call.arguments, caller_, std::move(attachment)};
  } catch (const Refusal& refusal) {
    log_refusal(call, refusal.what());
    throw;
  }
}

// A client that starts WSL can be ready before the distribution's services are.
Client DaemonLink::connect(const std::stop_token& stop) const {
  const auto deadline = std::chrono::steady_clock::now() + settings_.daemon_wait;
  for (;; std::this_thread::sleep_for(connect_interval)) {
    try {
      return Client{settings_.socket};
    } catch (const protocol::Unreachable& fault) {
      const bool absent = fault.error_number() == ENOENT || fault.error_number() == ECONNREFUSED;
      const bool patient = awaits_start_ && std::chrono::steady_clock::now() < deadline;
      if (!absent || !patient || stop.stop_requested()) throw;
    }
  }
}

// Waits without limit: judged decides when a submission is pending, and the client when to give up.
protocol::Message DaemonLink::exchange(const protocol::Request& request, const ToolCall& call) const {
  Client client = connect(call.stop);
  const std::stop_callback hang_up{call.stop, [&] { client.interrupt(); }};
  return client.call(request, call.on_progress);
}

Json DaemonLink::init_problem(const ToolCall& call, const protocol::Message& problem) const {
  const auto problem_id = problem.body.at("problem_id").get<std::string>();
  const auto statement_name = problem.body.at("statement_name").get<std::string>();
  const std::vector<ProblemFile> files = unpack_files(problem);

  ProblemFolder folder;
  try {
    folder = write_to_workspace(settings_, name_at(call.arguments, "target_dir"), problem_id, files);
  } catch (const WorkspaceError& error) {
    log_refusal(call, error.what());
    throw Refusal{"forbidden", error.what()};
  }
  Json reply{{"problem_id", problem_id}, {"directory", folder.directory.string()}};
  Json done = reply;
  done["other_files"] = folder.other_files;
  exchange({"init_done", std::move(done), caller_}, call);

  if (is_windows_path(settings_.workspace))
    reply["windows_directory"] = windows_name(settings_.workspace, folder);
  reply["statement_file"] = (folder.directory / statement_name).string();
  reply["already_initialized"] = problem.body.at("already_initialized");
  const std::string template_name = problem.body.value("template_name", "");
  if (!template_name.empty()) reply["template_file"] = (folder.directory / template_name).string();
  for (const char* key : {"figures", "figures_omitted"}) {
    if (problem.body.contains(key)) reply[key] = problem.body.at(key);
  }
  add_sample_files(reply, files, statement_name, template_name);
  return reply;
}

}  // namespace judged::mcp
