#include "judged/graders/functions/llm_calls.hpp"

#include <fmt/core.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/json.hpp"
#include "base/raw_json.hpp"
#include "base/text.hpp"

namespace judged::functions {
namespace {

constexpr const char* llm_channel = "llm";
constexpr std::chrono::seconds llm_patience{120};
constexpr std::size_t max_calls_at_once = 8;
constexpr std::size_t max_waiting_llm_calls = 64;
constexpr int max_llm_tries = 2;

std::int64_t tokens_in(const Json& completion, std::size_t bytes_exchanged) {
  const auto count = [&](const char* key) -> std::int64_t {
    const Json::json_pointer place{std::string{"/usage/"} + key};
    if (!completion.contains(place) || !completion[place].is_number()) return 0;
    return static_cast<std::int64_t>(std::clamp(completion[place].get<double>(), 0.0, 1e12));
  };
  const std::int64_t stated =
      std::max(count("total_tokens"), count("prompt_tokens") + count("completion_tokens"));
  // A provider that does not count must not make calls free.
  return stated > 0 ? stated : static_cast<std::int64_t>(bytes_exchanged / 4);
}

}  // namespace

LlmCalls::LlmCalls(Outgoing& outgoing, const std::optional<LlmBudget>& budget, Words models,
                   Outbox& to_evaluator)
    : outgoing_{outgoing},
      budget_{budget},
      models_{std::move(models)},
      to_evaluator_{to_evaluator},
      wakeup_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (!wakeup_) throw_errno("eventfd");
}

void LlmCalls::request(const Frame& frame) {
  std::string body;
  std::string fault;
  try {
    body = raw_json::unquoted(frame.member("body", '"', ""));
    fault = fault_in(body);
  } catch (const std::exception& error) {
    fault = std::string{"the request is malformed: "} + error.what();
  }
  if (!fault.empty()) return to_evaluator_.send(error_frame(frame.id(), "Rejected", fault));
  calls_.push_back({std::string{frame.id()}, std::move(body)});
}

std::string LlmCalls::fault_in(const std::string& body) const {
  if (!budget_) return "this problem has no budget for llm.complete: give its evaluator an llm section";
  if (calls_.size() >= max_waiting_llm_calls) return "too many requests are waiting";
  const Json request = parse_json(body, max_request_values);
  const std::string model = request.value("model", "");
  if (model.empty()) return "no model is named: pass one, or set llm.models in judged's config";
  if (!models_.empty() && std::ranges::find(models_, model) == models_.end())
    return "the model " + in_quotes(model) + " is not allowed: use one of " + join(models_);
  if (const Json stream = request.value("stream", Json{}); !stream.is_null() && stream != false)
    return "stream is not supported: leave it out";
  return "";
}

std::string LlmCalls::overspent() const {
  const LlmBudget& budget = budget_.value();
  if (calls_made_ >= budget.max_calls)
    return fmt::format("the budget of {} calls (max_calls) is used up", budget.max_calls);
  if (budget.max_tokens && tokens_used_ >= *budget.max_tokens)
    return fmt::format("the budget of {} tokens (max_tokens) is used up", *budget.max_tokens);
  return "";
}

Clock::time_point LlmCalls::advance() {
  Clock::time_point due = Clock::time_point::max();
  if (calls_.empty()) return due;
  eventfd_t ignored = 0;
  ::eventfd_read(wakeup_.get(), &ignored);
  // A call's tokens are known only when it has ended.
  std::size_t room = budget_.value().max_tokens ? 1 : max_calls_at_once;
  for (auto call = calls_.begin(); call != calls_.end() && room > 0;) {
    if (const auto reply = step(*call)) {
      to_evaluator_.send(*reply);
      call = calls_.erase(call);
    } else {
      due = std::min(due, call++->deadline);
      --room;
    }
  }
  // An answer may have come just as its call was given up.
  if (calls_.empty()) ::eventfd_read(wakeup_.get(), &ignored);
  return due;
}

std::optional<std::string> LlmCalls::step(Call& call) {
  if (call.tries == 0) {
    if (const std::string fault = overspent(); !fault.empty()) return error_frame(call.id, "Rejected", fault);
    if (!budget_->channel && !outgoing_.served(llm_channel))
      return error_frame(call.id, "Exception", "no gateway serves the judge: start judge-gateway --llm-url");
    ++calls_made_;
    call.deadline = Clock::now() + llm_patience;
    send(call);
  }
  std::unique_lock lock{mutex_};
  const auto answer = std::exchange(call.answer, std::nullopt);
  lock.unlock();
  if (answer) return conclude(call, *answer);
  if (Clock::now() < call.deadline) return std::nullopt;
  return error_frame(call.id, "CallTimeout", fmt::format("no reply came within {} s", llm_patience.count()));
}

void LlmCalls::send(Call& call) {
  ++call.tries;
  call.handle = outgoing_.send(budget_->channel.value_or(llm_channel), to_text({{"body", call.body}}),
                               [this, &call](Outgoing::Answer answer) {
                                 const std::lock_guard lock{mutex_};
                                 call.answer = std::move(answer);
                                 ::eventfd_write(wakeup_.get(), 1);
                               });
}

std::optional<std::string> LlmCalls::conclude(Call& call, const Outgoing::Answer& answer) {
  std::string failure = answer.error;
  bool transient = true;
  if (failure.empty()) {
    try {
      const Json reply = parse_json(answer.json);
      const int status = reply.at("status");
      std::string body = reply.at("body");
      if (status / 100 == 2) {
        const Json completion = parse_json(body);
        tokens_used_ += tokens_in(completion, call.body.size() + body.size());
        if (!completion.is_object()) throw BadJson{"it is not an object"};
        std::ranges::replace(body, '\n', ' ');
        return result_frame(call.id, body);
      }
      failure = fmt::format("HTTP {}: {}", status, head(body, 500));
      transient = status == 429 || status >= 500;
    } catch (const std::exception& error) {
      failure = std::string{"the reply is not a chat completion: "} + error.what();
      transient = false;
    }
  }
  if (!transient || call.tries == max_llm_tries) return error_frame(call.id, "Exception", failure);
  send(call);
  return std::nullopt;
}

Words allowed_models(const LlmBudget& budget, Words configured) {
  if (configured.empty()) return budget.models;
  Words both = budget.models;
  std::erase_if(both, [&](const std::string& model) {
    return std::ranges::find(configured, model) == configured.end();
  });
  return both.empty() ? std::move(configured) : std::move(both);
}

}  // namespace judged::functions
