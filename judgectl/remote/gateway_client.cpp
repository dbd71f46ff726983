#include "judgectl/remote/gateway_client.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/file.hpp"
#include "base/json_syntax.hpp"
#include "http/client.hpp"

namespace judged::ctl {

using namespace std::chrono_literals;

std::optional<std::string> first_token_in(const std::string& text) {
  for (const std::string& line : split(replace_all(text, byte_order_mark, ""), "\r\n")) {
    const std::string_view token = trim(line);
    if (token.empty() || token.starts_with('#')) continue;
    if (std::ranges::all_of(token, [](char byte) { return byte > ' ' && byte <= '~'; }))
      return std::string{token};
    break;
  }
  return std::nullopt;
}

TokenFile read_token_file(const std::string& path) {
  std::string text = read_file(path);
  auto first = first_token_in(text);
  if (!first) throw UsageError{path + " must hold a token on a line of its own, saved as UTF-8."};
  return {std::move(text), std::move(*first)};
}

std::optional<GatewayClient> GatewayClient::from(const Arguments& arguments) {
  if (!arguments.has("--gateway")) {
    if (arguments.has("--token-file")) throw UsageError{"--token-file needs --gateway."};
    return std::nullopt;
  }
  GatewayClient client;
  try {
    client.url_ = http::Url::parse(arguments.at("--gateway"));
  } catch (const std::invalid_argument& fault) {
    throw UsageError{std::string{"--gateway "} + fault.what() + "."};
  }
  if (client.url_.path.ends_with('/')) client.url_.path.pop_back();
  if (const auto path = arguments.find("--token-file")) client.token_ = read_token_file(*path).first;
  std::signal(SIGPIPE, SIG_IGN);  // for TLS
  return client;
}

Json GatewayClient::cluster() const {
  Answer answer = ask("/v1/cluster", "");
  if (answer.status != 200 || !answer.body.contains("nodes")) refuse(answer);
  return std::move(answer.body);
}

Json GatewayClient::judge(const std::string& job) const {
  constexpr int max_submissions = 3;
  for (int submissions = 1;; ++submissions) {
    Answer answer = ask_patiently("/v1/judge", job);
    if (answer.status != 202) refuse(answer);
    const std::string path = "/v1/judge/" + field(answer.body, "jobId") + "/status";
    // Each pause is a quarter of the wait so far, so that a slow job costs few requests.
    for (auto waited = 0ms; answer.status / 100 == 2 && !answer.body.contains("result");) {
      const auto pause = std::clamp(waited / 4, 10ms, 1000ms);
      std::this_thread::sleep_for(pause);
      waited += pause;
      answer = ask_patiently(path, "");
    }
    if (answer.status == 200) return std::move(answer.body.at("result"));
    // A job is unknown if its result was trimmed, or Redis lost it.
    if (answer.status != 404 || submissions == max_submissions) refuse(answer);
  }
}

GatewayClient::Answer GatewayClient::ask(const std::string& path, std::string_view body) const try {
  http::Post request{.url = url_,
                     .body = body,
                     .timeout = body.empty() ? 30s : 300s,
                     .max_reply_bytes = 16U << 20U,
                     .method = body.empty() ? "GET" : "POST"};
  request.url.path += path;
  if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_;
  const http::Response reply = http::send(request);
  Json told = is_json(reply.body) ? Json::parse(reply.body) : Json{};
  if (!told.is_object()) told = Json::object();
  std::string message =
      told.contains("message") ? field(told, "message") : "It is not a judge-gateway's reply.";
  return {reply.status, std::move(told), std::move(message)};
} catch (const http::NetworkError& fault) {
  return {.message = fault.what()};
}

GatewayClient::Answer GatewayClient::ask_patiently(const std::string& path, std::string_view body) const {
  const auto start = std::chrono::steady_clock::now();
  for (auto pause = 50ms;; pause = std::min(2 * pause, 2000ms)) {
    Answer answer = ask(path, body);
    const bool may_pass = answer.status == 0 || answer.status == 429 || answer.status > 501;
    if (!may_pass || std::chrono::steady_clock::now() - start > (answer.status == 0 ? 1min : 10min))
      return answer;
    std::this_thread::sleep_for(pause);
  }
}

void GatewayClient::refuse(const Answer& answer) const {
  const std::string gateway = "The gateway at " + url_.authority;
  if (answer.status == 0)
    throw Refusal{"unreachable", gateway + " cannot be reached: " + answer.message + ". Check --gateway."};
  throw Refusal{answer.status == 401 ? "bad_token" : "gateway",
                gateway + " answered " + std::to_string(answer.status) + ": " + answer.message +
                    (answer.status == 401 ? " Give it with --token-file." : "")};
}

}  // namespace judged::ctl
