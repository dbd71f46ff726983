#pragma once

#include <list>

#include "judged/engine/outgoing.hpp"
#include "judged/graders/functions/frames.hpp"
#include "judged/graders/functions/lines.hpp"
#include "judged/graders/problem.hpp"

namespace judged::functions {

// An evaluator's chat completions, counted against its budget and handed to the gateway.
class LlmCalls {
 public:
  // An empty `models` allows any.
  LlmCalls(Outgoing& outgoing, const std::optional<LlmBudget>& budget, Words models, Outbox& to_evaluator);

  void request(const Frame& frame);
  // Readable when an answer has come.
  int fd() const { return wakeup_.get(); }
  // Does whatever is due, and returns when more will be.
  Clock::time_point advance();

 private:
  struct Call {
    std::string id;
    std::string body;
    Clock::time_point deadline;
    int tries{};
    std::optional<Outgoing::Answer> answer;  // under mutex_
    Outgoing::Handle handle;
  };

  std::string fault_in(const std::string& body) const;
  std::string overspent() const;
  void send(Call& call);
  // The frame that ends the call, if it has ended.
  std::optional<std::string> step(Call& call);
  std::optional<std::string> conclude(Call& call, const Outgoing::Answer& answer);

  Outgoing& outgoing_;
  const std::optional<LlmBudget>& budget_;
  Words models_;
  Outbox& to_evaluator_;
  Fd wakeup_;
  std::mutex mutex_;
  std::list<Call> calls_;
  std::int64_t calls_made_{};
  std::int64_t tokens_used_{};
};

// Those that the evaluator may name, with its default first. The config's list binds the problem.
Words allowed_models(const LlmBudget& budget, Words configured);

}  // namespace judged::functions
