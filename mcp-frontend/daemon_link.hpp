#pragma once

#include <atomic>
#include <stop_token>
#include <string>

#include "mcp-frontend/settings.hpp"
#include "protocol/client.hpp"
#include "tools/catalog.hpp"

namespace judged::mcp {

struct ServerIdentity {
  std::string name;
  std::string version;
  std::string instructions;
};

struct ToolCall {
  std::string tool;
  Json arguments = Json::object();
  std::stop_token stop;
  protocol::ProgressHandler on_progress;
};

struct Image {
  std::string mime_type;
  std::string bytes;
};

struct ToolReply {
  Json fields;
  std::vector<Image> images;
};

// Carries tool calls to judged. Each has its own connection, so any thread may call, and a restart of the
// daemon needs no handling.
class DaemonLink {
 public:
  explicit DaemonLink(Settings settings);

  // The built-in identity, with what judged's config overrides if judged answers at once.
  ServerIdentity identify() const;

  tools::Situation situation() const { return {settings_.mode, !settings_.workspace.empty()}; }

  // Throws protocol::Refusal or protocol::Unreachable.
  ToolReply run(ToolCall call) const;

  // Puts a call that never reached judged into the run's log, if judged is there.
  void log_refusal(const ToolCall& call, const std::string& message) const;

  // From now on a call fails at once if judged is not listening.
  void stop_awaiting_start() { awaits_start_ = false; }

 private:
  protocol::Request prepare(ToolCall& call) const;
  protocol::Client connect(const std::stop_token& stop) const;
  protocol::Message exchange(const protocol::Request& request, const ToolCall& call) const;
  Json init_problem(const ToolCall& call, const protocol::Message& problem) const;

  Settings settings_;
  Json caller_;
  std::atomic<bool> awaits_start_{true};
};

}  // namespace judged::mcp
