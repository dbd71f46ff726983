#include "mcp-frontend/session.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "mcp-frontend/calls_in_flight.hpp"
#include "mcp-frontend/daemon_link.hpp"
#include "mcp-frontend/json_rpc.hpp"
#include "mcp-frontend/stateless_meta.hpp"
#include "mcp-frontend/tool_listing.hpp"

namespace judged::mcp {
namespace {

using rpc::Code;
using rpc::member;

static_assert(max_message_bytes >= 6 * protocol::max_stdin_bytes + protocol::max_request_body_bytes);

constexpr std::size_t max_batch_messages = 256;

constexpr const char* server_info_key = "io.modelcontextprotocol/serverInfo";
constexpr const char* subscription_key = "io.modelcontextprotocol/subscriptionId";

class Output {
 public:
  explicit Output(Session::Send send) : send_{std::move(send)} {}

  // `stop` is read under the lock, so nothing of a cancelled call follows a later request's answer.
  void send(const Json& message, const std::stop_token& stop = {}) {
    std::string text = to_text(message);
    const std::lock_guard lock{mutex_};
    if (!stop.stop_requested()) send_(std::move(text));
  }

 private:
  Session::Send send_;
  std::mutex mutex_;
};

// Gathers a batch's responses, and sends them as one array when its last request lets go of it.
class Batch {
 public:
  explicit Batch(Output& output) : output_{output} {}
  ~Batch() {
    if (!responses_.empty()) output_.send(responses_);
  }

  void add(const Json& response) {
    const std::lock_guard lock{mutex_};
    responses_.push_back(response);
  }

 private:
  Output& output_;
  std::mutex mutex_;
  Json responses_ = Json::array();
};

// The way back to the sender of one request.
struct Responder {
  Output* output;
  std::shared_ptr<Batch> batch;
  Revision revision;
  Json id;
  Json server_info;  // which every stateless result repeats
  std::stop_token stop;

  void notify(const char* method, Json params) const {
    output->send(rpc::notification(method, std::move(params)), stop);
  }

  void succeed(Json result) const {
    if (revision == stateless) {
      result["resultType"] = "complete";
      result["_meta"][server_info_key] = server_info;
    }
    deliver(rpc::success(id, std::move(result)));
  }

  void succeed_uncached(Json result) const {
    if (revision == stateless) result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
    succeed(std::move(result));
  }

  void fail(const rpc::Error& error) const { deliver(rpc::failure(id, error, revision)); }

  void deliver(const Json& response) const {
    if (!batch) return output->send(response, stop);
    if (!stop.stop_requested()) batch->add(response);
  }
};

Json capabilities() { return {{"tools", Json::object()}}; }

Json tool_result(std::string_view text, bool is_error) {
  return {{"content", Json::array({{{"type", "text"}, {"text", text}}})}, {"isError", is_error}};
}

// Without structuredContent, which some clients validate even on errors.
Json tool_error(std::string_view message) {
  return tool_result(head(message, protocol::max_tool_reply_bytes), true);
}

// Both forms hold everything, since a client shows its model only one of them.
Json tool_success(ToolReply reply, Revision revision) {
  Json result = tool_result(to_text(reply.fields), false);
  for (const auto& [mime_type, bytes] : reply.images)
    result["content"].push_back({{"type", "image"}, {"mimeType", mime_type}, {"data", encode_base64(bytes)}});
  if (has_structured_output(revision)) result["structuredContent"] = std::move(reply.fields);
  return result;
}

protocol::ProgressHandler progress_relay(const Responder& responder, const Json& token) {
  if (!rpc::is_id(token)) return {};
  return [&responder, &token, last = -1.0](const Json& progress) mutable {
    const Json& done = member(progress, "done");
    if (!done.is_number() || done.get<double>() <= last) return;
    last = done.get<double>();
    Json params{{"progressToken", token}, {"progress", done}};
    if (const Json& total = member(progress, "total"); total.is_number()) params["total"] = total;
    const Json& message = member(progress, "message");
    if (message.is_string() && has_progress_messages(responder.revision)) params["message"] = message;
    responder.notify("notifications/progress", std::move(params));
  };
}

void run_tool(const DaemonLink& daemon, ToolCall call, const Responder& responder) {
  try {
    responder.succeed(tool_success(daemon.run(std::move(call)), responder.revision));
  } catch (const protocol::Refusal& refusal) {
    responder.succeed(tool_error(refusal.what()));
  } catch (const protocol::Unreachable& fault) {
    responder.succeed(tool_error(fault.what()));
  } catch (const std::exception& fault) {
    responder.fail({Code::internal_error, fault.what()});
  }
}

ToolCall read_tool_call(Json& params) {
  const Json& name = member(params, "name");
  if (!name.is_string()) throw rpc::Error{Code::invalid_params, "params.name must be the name of a tool."};
  ToolCall call{.tool = std::string{head(name.get_ref<const std::string&>(), 200)}};
  if (!tools::is_tool(call.tool)) {
    throw rpc::Error{Code::invalid_params, "Unknown tool " + in_quotes(call.tool) + ". See tools/list."};
  }
  Json& arguments = params["arguments"];
  if (arguments.is_object()) {
    call.arguments = std::move(arguments);
  } else if (!arguments.is_null()) {
    throw rpc::Error{Code::invalid_params, "params.arguments must be an object."};
  }
  return call;
}

Revision negotiate(const Json& requested) {
  for (std::size_t index = 0; index < static_cast<std::size_t>(newest_with_handshake); ++index) {
    if (requested == revision_names.at(index)) return static_cast<Revision>(index);
  }
  return newest_with_handshake;
}

// The tools never change, so a subscription ends at once.
void listen(const Responder& responder) {
  const Json meta{{subscription_key, responder.id}};
  responder.notify("notifications/subscriptions/acknowledged",
                   {{"notifications", Json::object()}, {"_meta", meta}});
  responder.succeed({{"_meta", meta}});
}

class Dispatcher final : public Session {
 public:
  Dispatcher(const Settings& settings, Send send, Revision revision)
      : daemon_{settings}, output_{std::move(send)}, negotiated_{revision} {}

  void receive(std::string_view text) override {
    Json message;
    try {
      message = rpc::parse(text);
    } catch (const rpc::Error& error) {
      return refuse(error);
    }
    if (message.is_array()) return receive_batch(message, text.size());
    receive_one(message, text.size(), nullptr);
  }

  void refuse_oversized() override {
    refuse({Code::invalid_request, "The message is over the limit of " +
                                       std::to_string(max_message_bytes >> 20U) +
                                       " MiB. Send a smaller one."});
  }

  void wait_for_calls(std::chrono::milliseconds at_most) override {
    daemon_.stop_awaiting_start();
    calls_.wait(at_most);
  }

 private:
  void refuse(const rpc::Error& error) { output_.send(rpc::failure(nullptr, error, negotiated_)); }

  void receive_batch(Json& messages, std::size_t bytes) {
    if (!has_batches(negotiated_)) {
      return refuse(
          {Code::invalid_request, "Only revision 2025-03-26 has batches. Send one message a line."});
    }
    if (messages.empty() || messages.size() > max_batch_messages) {
      return refuse(
          {Code::invalid_request, "A batch holds 1 to " + std::to_string(max_batch_messages) + " messages."});
    }
    const auto batch = std::make_shared<Batch>(output_);
    for (Json& message : messages) receive_one(message, bytes / messages.size(), batch);
  }

  void receive_one(Json& message, std::size_t bytes, const std::shared_ptr<Batch>& batch) {
    if (rpc::is_response(message)) return;
    if (rpc::is_notification(message)) {
      if (member(message, "method") == "notifications/cancelled") {
        calls_.cancel(to_text(rpc::id_at(member(message, "params"), "requestId")));
      }
      return;
    }
    Responder responder{&output_, batch, is_stateless(message) ? stateless : negotiated_,
                        rpc::id_at(message, "id")};
    try {
      rpc::check_request(message);
      dispatch(message["method"].get_ref<const std::string&>(), message["params"], bytes, responder);
    } catch (const rpc::Error& error) {
      responder.fail(error);
    } catch (const std::exception& fault) {
      responder.fail({Code::internal_error, fault.what()});
    }
  }

  void dispatch(const std::string& method, Json& params, std::size_t bytes, Responder& responder) {
    if (responder.batch && (method == "initialize" || responder.revision == stateless)) {
      throw rpc::Error{Code::invalid_request, "This request cannot be part of a batch. Send it alone."};
    }
    if (responder.revision == stateless) {
      require_stateless_version(stateless_version(member(params, "_meta")));
      if (!identity_ || method == "server/discover") identity_ = daemon_.identify();
      responder.server_info = server_info();
      if (method == "server/discover") return discover(responder);
      if (method == "subscriptions/listen") return listen(responder);
    } else {
      if (method == "initialize") return initialize(params, responder);
      if (method == "ping") return responder.succeed(Json::object());
    }
    if (method == "tools/call") return call_tool(params, bytes, responder);
    if (method == "tools/list")
      return responder.succeed_uncached({{"tools", list_tools(daemon_.situation(), responder.revision)}});
    // Codex asks for these although they are not declared.
    if (method == "resources/list") return responder.succeed_uncached({{"resources", Json::array()}});
    if (method == "resources/templates/list") {
      return responder.succeed_uncached({{"resourceTemplates", Json::array()}});
    }
    throw rpc::Error{Code::method_not_found, "Unknown method " + in_quotes(method) + " in revision " +
                                                 name_of(responder.revision) +
                                                 ". This server has only tools."};
  }

  void initialize(const Json& params, const Responder& responder) {
    negotiated_ = negotiate(member(params, "protocolVersion"));
    identity_ = daemon_.identify();
    responder.succeed({{"protocolVersion", name_of(negotiated_)},
                       {"capabilities", capabilities()},
                       {"serverInfo", server_info()},
                       {"instructions", identity_->instructions}});
  }

  void discover(const Responder& responder) const {
    responder.succeed_uncached({{"supportedVersions", revision_names},
                                {"capabilities", capabilities()},
                                {"instructions", identity_->instructions}});
  }

  void call_tool(Json& params, std::size_t bytes, const Responder& responder) {
    ToolCall call = read_tool_call(params);
    if (!calls_.has_room_for(bytes)) {
      const std::string busy =
          "judge-mcp is busy with too many calls at once. This one cost nothing: repeat it when others have "
          "ended.";
      daemon_.log_refusal(call, busy);
      return responder.succeed(tool_error(busy));
    }
    auto work =
        [this, call = std::move(call), back = responder,
         token = rpc::id_at(member(params, "_meta"), "progressToken")](const std::stop_token& stop) mutable {
          call.stop = back.stop = stop;
          call.on_progress = progress_relay(back, token);
          run_tool(daemon_, std::move(call), back);
        };
    calls_.start(to_text(responder.id), bytes, std::move(work));
  }

  Json server_info() const { return {{"name", identity_->name}, {"version", identity_->version}}; }

  DaemonLink daemon_;
  Output output_;
  Revision negotiated_;
  std::optional<ServerIdentity> identity_;
  CallsInFlight calls_;  // last, since its threads use the members above
};

}  // namespace

std::unique_ptr<Session> Session::open(const Settings& settings, Send send, Revision revision) {
  return std::make_unique<Dispatcher>(settings, std::move(send), revision);
}

}  // namespace judged::mcp
