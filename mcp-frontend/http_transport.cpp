#include "mcp-frontend/http_transport.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <deque>
#include <mutex>

#include "http/server.hpp"
#include "mcp-frontend/calls_in_flight.hpp"
#include "mcp-frontend/http_headers.hpp"
#include "mcp-frontend/session.hpp"
#include "protocol/client.hpp"

namespace judged::mcp {
namespace {

using http::Rejection;
using rpc::member;

// A message of the session, with what the transport must know of it.
struct Sent {
  std::string text;
  bool is_notification{};
  int status{200};
};

// What a session sends, on its way from the calls' threads to the event loop.
class Outbox {
 public:
  explicit Outbox(std::function<void()> wake) : wake_{std::move(wake)} {}

  void put(Revision revision, std::string text) {
    const Json message = Json::parse(text);
    const Json& code = member(member(message, "error"), "code");
    Sent sent{std::move(text), rpc::is_notification(message)};
    if (code == rpc::Code::parse_error || code == rpc::Code::invalid_request) sent.status = 400;
    if (code == rpc::Code::method_not_found && revision == stateless) sent.status = 404;
    const std::lock_guard lock{mutex_};
    messages_.push_back(std::move(sent));
    wake_();
  }

  std::optional<Sent> take() {
    const std::lock_guard lock{mutex_};
    if (messages_.empty()) return std::nullopt;
    Sent sent = std::move(messages_.front());
    messages_.pop_front();
    return sent;
  }

 private:
  std::function<void()> wake_;
  std::mutex mutex_;
  std::deque<Sent> messages_;
};

// Each request is a session of its own, so one client's ids can never cancel another's calls.
struct Conversation {
  Outbox outbox;
  Revision revision{};
  bool answer_due = true;
  std::unique_ptr<Session> session;
};

Rejection token_needed() {
  return {401,
          "Send a run's token from `judgectl run create` as `Authorization: Bearer TOKEN`.",
          {{"WWW-Authenticate", "Bearer"}}};
}

// A request without a token belongs to the run that the flags name, but never gets that run's token.
Settings settings_for(const std::string& token, Settings settings) {
  if (token.empty() && !settings.run_token.empty()) throw token_needed();
  settings.run_token = token;
  if (!token.empty()) settings.run_id.clear();
  try {
    settings.mode = protocol::Client{settings.socket, std::chrono::seconds{2}}
                        .call({.op = "which_run", .caller = {{"token", token}}})
                        .body.value("mode", settings.mode);
  } catch (const protocol::Refusal& refusal) {
    if (refusal.code() == "bad_token") throw token_needed();
  } catch (const protocol::Unreachable&) {
    return settings;  // discovery needs no daemon, and the daemon checks the token of each tool call
  }
  return settings;
}

http::Response json_response(int status, std::string text) {
  return {status, {{"Content-Type", "application/json"}}, std::move(text)};
}

bool expects_answer(const Json& message) {
  return !rpc::is_notification(message) && !rpc::is_response(message);
}

// Gives the body to a new session. Returns the response, unless the session has yet to give it.
std::optional<http::Response> begin_conversation(Conversation& talk, const http::RequestHead& request,
                                                 std::string_view body, const Settings& settings) {
  Json id;
  try {
    const Json message = rpc::parse(body);
    id = rpc::id_at(message, "id");
    talk.revision = revision_of(request, message);
    talk.answer_due =
        message.is_array() ? std::ranges::any_of(message, expects_answer) : expects_answer(message);
  } catch (const rpc::Error& error) {
    return json_response(400, to_text(rpc::failure(id, error, stateless)));
  }
  talk.session = Session::open(settings, std::bind_front(&Outbox::put, &talk.outbox, talk.revision),
                               std::min(talk.revision, newest_with_handshake));
  talk.session->receive(body);
  if (talk.answer_due) return std::nullopt;
  auto refusal = talk.outbox.take();
  return refusal ? json_response(refusal->status, std::move(refusal->text)) : http::Response{202};
}

// Answers in plain JSON, unless a notification comes first.
http::Task<http::Response> relay(Conversation& talk, http::Exchange& exchange) {
  const http::Response stream_head{200,
                                   {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-cache"}}};
  const bool may_stream = exchange.request.header("accept").find("text/event-stream") != std::string::npos;
  for (bool streaming = false;;) {
    std::optional<Sent> sent = talk.outbox.take();
    if (!sent) {
      co_await exchange.sleep(std::chrono::milliseconds{100});
      sent = talk.outbox.take();
    }
    // Only the stateless revision cancels by hanging up.
    if (!sent && talk.revision == stateless && exchange.client_left())
      throw http::NetworkError{"the client left"};
    if (!sent) continue;
    if (!sent->is_notification && !streaming) co_return json_response(sent->status, std::move(sent->text));
    std::string event = "event: message\ndata: " + sent->text + "\n\n";
    if (!sent->is_notification) co_return http::Response{.body = std::move(event)};
    if (!may_stream || exchange.client_left()) continue;
    if (!std::exchange(streaming, true)) co_await exchange.begin_stream(stream_head);
    co_await exchange.stream(event);
  }
}

class McpEndpoint {
 public:
  explicit McpEndpoint(const Settings& settings) : settings_{settings} {}

  http::Task<http::Response> handle(http::Exchange& exchange) {
    const http::RequestHead& request = exchange.request;
    require_local_sender(request);
    if (request.path() != "/mcp") throw Rejection{404, "The endpoint is /mcp."};
    if (request.method != "POST") throw Rejection{405, "This server takes only POST.", {{"Allow", "POST"}}};
    if (request.headers.contains("authorization") && request.bearer_token().empty()) throw token_needed();
    const auto now = RateLimit::Clock::now();
    co_await exchange.sleep(rate_.book(now) - now);
    const Settings settings =
        co_await exchange.off_loop(pool_, [&] { return settings_for(request.bearer_token(), settings_); });
    const std::string body = co_await exchange.read_body(max_message_bytes);
    // Its end waits for the threads of its calls, which the loop must not.
    const auto end = [this](Conversation* ended) { pool_.post([ended] { delete ended; }); };
    const std::shared_ptr<Conversation> talk{new Conversation{Outbox{exchange.waker()}}, end};
    auto response =
        co_await exchange.off_loop(pool_, [&] { return begin_conversation(*talk, request, body, settings); });
    if (response) co_return std::move(*response);
    co_return co_await relay(*talk, exchange);
  }

 private:
  const Settings& settings_;
  RateLimit rate_{CallLimits{}.calls_per_second};
  http::BlockingPool pool_{16};
};

std::string explain_rejection(const http::Exchange&, const Rejection& rejection) {
  return to_text(rpc::failure(nullptr, {rpc::Code::invalid_request, rejection.what()}, stateless));
}

}  // namespace

void serve_http(const Settings& settings) {
  const auto endpoint = http::Endpoint::parse(settings.http);
  if (!endpoint.address.is_loopback())
    throw std::invalid_argument{
        "--http serves loopback only; reach it from elsewhere through a tunnel or proxy"};
  sigset_t signals{};
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const CallLimits limits;
  McpEndpoint mcp{settings};
  const http::Server server{endpoint,
                            {std::bind_front(&McpEndpoint::handle, &mcp), explain_rejection},
                            {.max_connections = 2 * limits.calls, .max_held_body_bytes = limits.bytes}};
  std::fprintf(stderr, "judge-mcp: listens on http://%s/mcp\n", server.endpoint().text().c_str());
  int signal = 0;
  sigwait(&signals, &signal);
}

}  // namespace judged::mcp
