#include "judgectl/solve/endpoint.hpp"

#include <fmt/core.h>

#include <csignal>
#include <random>
#include <thread>

#include "base/fields.hpp"
#include "base/number.hpp"
#include "base/table.hpp"
#include "http/client.hpp"

namespace judged::ctl {
namespace {

// In the words of OpenAI, vLLM and llama.cpp.
bool tells_of_full_context(const std::string& body) {
  const std::string text = lower_case(body);
  return std::ranges::any_of(
      std::array{"context_length_exceeded", "maximum context length", "maximum model length",
                 "context length is only", "exceeds the available context size"},
      [&](const char* words) { return text.find(words) != std::string::npos; });
}

bool is_broken_off(const chat::Reply& reply) {
  if (!reply.choice.value("error", Json{}).is_null() ||
      is_one_of(reply.finish_reason, "content_filter error abort insufficient_system_resource"))
    return true;
  return reply.calls.empty() &&
         (reply.finish_reason == "tool_calls" || (reply.text.empty() && reply.finish_reason.empty()));
}

std::string remedy_for(int status, const std::string& body) {
  if (status == 401 || status == 403) return " Check --key-file.";
  if (status == 404 || status / 100 == 3) return " Check --url and --model.";
  if (status == 400 && lower_case(body).find("tool") != std::string::npos)
    return " Start the server with tool calls enabled, or use --no-tools.";
  return "";
}

// Up to a quarter longer, so that conversations that failed together do not come back together.
std::chrono::duration<double> spread(std::chrono::duration<double> pause) {
  std::random_device dice;
  return pause * std::uniform_real_distribution{1.0, 1.25}(dice);
}

}  // namespace

Endpoint::Endpoint(Settings settings) : settings_{std::move(settings)} {
  std::signal(SIGPIPE, SIG_IGN);  // for TLS
}

chat::Reply Endpoint::complete(Json request) {
  using namespace std::chrono_literals;
  constexpr int retries_of_a_silent_address = 4;  // which is more likely mistyped than overloaded
  std::chrono::duration<double> pause = 250ms;
  for (int retries = 0;;) {
    Fault fault;
    if (auto reply = ask(request, fault)) return std::move(*reply);
    // Servers refuse a limit that exceeds what is left of the context. The budget holds without it.
    const bool may_be_the_limit =
        fault.is_context_full || (fault.status == 400 && fault.cause.find("max_") != std::string::npos);
    if (may_be_the_limit && request.erase("max_completion_tokens") + request.erase("max_tokens") > 0)
      continue;
    if (fault.is_context_full) throw ContextFull{fault.cause};
    if (!fault.may_pass())
      throw Interruption{fault.cause, fault.status < 400 || (fault.status > 400 && fault.status <= 405)};
    if (!was_reached_ && retries >= std::min(retries_of_a_silent_address, settings_.retries))
      throw Interruption{fault.cause + " Check --url.", true};
    if (retries++ == settings_.retries) throw Interruption{fault.cause};
    const auto wait = spread(std::max<std::chrono::duration<double>>(pause, fault.retry_after));
    if (wait > 3s)
      fmt::print(stderr, "\rjudgectl: {} Trying again in {:.0f} s.\n", printable(fault.cause), wait.count());
    std::this_thread::sleep_for(wait);
    pause = std::min<std::chrono::duration<double>>(2 * pause, 60s);
  }
}

std::optional<chat::Reply> Endpoint::ask(const Json& request, Fault& fault) {
  const std::string body = to_text(request);
  http::Post post{
      .url = settings_.url, .body = body, .timeout = settings_.timeout, .max_reply_bytes = 64U << 20U};
  if (!settings_.key.empty()) post.headers["Authorization"] = "Bearer " + settings_.key;
  const std::string endpoint = "The endpoint at " + settings_.url.authority;
  http::Response response;
  try {
    response = http::send(post);
    was_reached_ = true;
    if (response.status != 200) {
      fault = fault_in(response);
      return std::nullopt;
    }
    chat::Reply reply = chat::decode_completion(response.body);
    if (!is_broken_off(reply)) return reply;
    fault.cause = endpoint + " broke the model's reply off, with the finish_reason " +
                  in_quotes(reply.finish_reason) + ".";
  } catch (const http::TimedOut&) {
    was_reached_ = true;
    fault.cause = endpoint + " did not answer in time. If the model is that slow, raise --timeout.";
  } catch (const http::NetworkError& error) {
    fault.cause = endpoint + " gave no answer: " + error.what() + ".";
  } catch (const std::exception&) {
    fault.cause =
        endpoint + " answered with no chat completion: " + without_key(chat::error_in(response.body));
  }
  return std::nullopt;
}

Endpoint::Fault Endpoint::fault_in(const http::Response& response) const {
  constexpr double longest_wait = 600;
  const auto header = response.headers.find("retry-after");
  const double seconds = header == response.headers.end() ? 0 : parse_decimal(header->second).value_or(0);
  return {response.status,
          fmt::format("The endpoint at {} answered {}: {}{}", settings_.url.authority, response.status,
                      without_key(chat::error_in(response.body)), remedy_for(response.status, response.body)),
          std::chrono::seconds{static_cast<int>(std::ceil(std::clamp(seconds, 0.0, longest_wait)))},
          response.status / 100 == 4 && response.status != 429 && tells_of_full_context(response.body)};
}

std::string Endpoint::without_key(const std::string& text) const {
  const std::string safe = settings_.key.empty() ? text : replace_all(text, settings_.key, "[key]");
  return '"' + std::string{head(trim(safe), 300)} + "\".";
}

}  // namespace judged::ctl
