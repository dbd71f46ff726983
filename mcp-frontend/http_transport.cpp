#include "mcp-frontend/http_transport.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <deque>
#include <thread>

#include "http/server.hpp"
#include "mcp-frontend/calls_in_flight.hpp"
#include "mcp-frontend/http_headers.hpp"
#include "mcp-frontend/session.hpp"
#include "protocol/client.hpp"

namespace judged::mcp {
namespace {

using http::Rejection;
using rpc::member;

// What a session sends, on its way to the connection's thread.
class Outbox {
 public:
  void put(std::string message) {
    const std::lock_guard lock{mutex_};
    messages_.push_back(std::move(message));
    filled_.notify_one();
  }

  std::optional<std::string> take(std::chrono::milliseconds patience) {
    std::unique_lock lock{mutex_};
    if (!filled_.wait_for(lock, patience, [this] { return !messages_.empty(); })) return std::nullopt;
    std::string message = std::move(messages_.front());
    messages_.pop_front();
    return message;
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<std::string> messages_;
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

http::Response rpc_response(const Json& message, std::string text, Revision revision) {
  const Json& code = member(member(message, "error"), "code");
  int status = 200;
  if (code == rpc::Code::parse_error || code == rpc::Code::invalid_request) status = 400;
  if (code == rpc::Code::method_not_found && revision == stateless) status = 404;
  return {status, {{"Content-Type", "application/json"}}, std::move(text)};
}

bool expects_answer(const Json& message) {
  return !rpc::is_notification(message) && !rpc::is_response(message);
}

// Answers in plain JSON, unless a notification comes first.
void relay(Outbox& outbox, http::Exchange& exchange, Revision revision, const std::stop_token& stop) {
  const std::string accepted = exchange.request.header("accept");
  const bool may_stream = accepted.find("text/event-stream") != std::string::npos;
  bool streaming = false;
  while (!stop.stop_requested()) {
    auto text = outbox.take(std::chrono::milliseconds{100});
    // Only the stateless revision cancels by hanging up.
    if (exchange.client_left() && revision == stateless && !text) return;
    if (!text) continue;
    const Json message = parse_json(*text);
    const bool last = !rpc::is_notification(message);
    if (last && !streaming) return exchange.respond(rpc_response(message, std::move(*text), revision));
    if (!may_stream || exchange.client_left()) {
      if (last) return;
      continue;
    }
    if (!std::exchange(streaming, true))
      exchange.begin_stream({200, {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-cache"}}});
    exchange.stream("event: message\ndata: " + *text + "\n\n");
    if (last) return;
  }
}

// Each request is a session of its own, so one client's ids can never cancel another's calls.
void answer_post(http::Exchange& exchange, const Settings& settings, const std::stop_token& stop) {
  const std::string body = exchange.read_body(max_message_bytes);
  Json id;
  Revision revision{};
  bool answer_due = true;
  try {
    const Json message = rpc::parse(body);
    id = rpc::id_at(message, "id");
    revision = revision_of(exchange.request, message);
    answer_due = message.is_array() ? std::ranges::any_of(message, expects_answer) : expects_answer(message);
  } catch (const rpc::Error& error) {
    return exchange.respond(
        {400, {{"Content-Type", "application/json"}}, to_text(rpc::failure(id, error, stateless))});
  }
  Outbox outbox;
  const auto session = Session::open(settings, std::bind_front(&Outbox::put, &outbox),
                                     std::min(revision, newest_with_handshake));
  session->receive(body);
  if (answer_due) return relay(outbox, exchange, revision, stop);
  auto refusal = outbox.take({});
  exchange.respond(refusal ? rpc_response(parse_json(*refusal), *refusal, revision) : http::Response{202});
}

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
  std::mutex rate_mutex;
  RateLimit rate{limits.calls_per_second};
  const auto book = [&] {
    const std::lock_guard lock{rate_mutex};
    return rate.book(RateLimit::Clock::now());
  };
  std::stop_source stopping;
  const auto handle = [&](http::Exchange& exchange) {
    const http::RequestHead& request = exchange.request;
    require_local_sender(request);
    if (request.path() != "/mcp") throw Rejection{404, "The endpoint is /mcp."};
    if (request.method != "POST") throw Rejection{405, "This server takes only POST.", {{"Allow", "POST"}}};
    if (request.headers.contains("authorization") && request.bearer_token().empty()) throw token_needed();
    std::this_thread::sleep_until(book());
    answer_post(exchange, settings_for(request.bearer_token(), settings), stopping.get_token());
  };
  const http::Server server{endpoint,
                            {handle, explain_rejection},
                            {.max_connections = 2 * limits.calls, .max_held_body_bytes = limits.bytes}};
  std::fprintf(stderr, "judge-mcp: listens on http://%s/mcp\n", server.endpoint().text().c_str());
  int signal = 0;
  sigwait(&signals, &signal);
  stopping.request_stop();
}

}  // namespace judged::mcp
