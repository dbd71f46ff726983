#include "judged/graders/functions/solution_side.hpp"

#include <fmt/core.h>
#include <poll.h>

#include "base/file.hpp"

namespace judged::functions {
namespace {

using namespace std::chrono_literals;

// For the host's own timer to end the call. After that the submission is loaded afresh.
constexpr Micros interruption_grace = 100ms;
// From closing its pipe to the report that tells why.
constexpr int dying_milliseconds = 250;
constexpr std::size_t max_waiting_call_bytes = 32U << 20U;
constexpr std::size_t max_open_capabilities = 16;
constexpr std::size_t max_capability_timeouts = 10'000;
constexpr std::size_t max_capability_name_bytes = 1024;

}  // namespace

void SolutionSide::call(const Frame& frame) {
  std::string fault = frame.excess();
  if (waiting_bytes_ > max_waiting_call_bytes) fault = "too many calls are waiting";
  if (!fault.empty()) return setup_.to_evaluator->send(error_frame(frame.id(), "Rejected", fault));
  calls_.push_back(
      {std::string{frame.id()},
       fmt::format(R"("fn":{},"args":{})", frame.member("fn", '"', R"("")"), frame.member("args", '[', "[]")),
       frame.timeout().value_or(setup_.call_timeout)});
  waiting_bytes_ += calls_.back().request.size();
}

void SolutionSide::register_capability(const Frame& frame) {
  const std::string name{frame.member("name", '"', "")};
  capability_timeouts_.erase(name);
  const auto timeout = frame.timeout();
  if (timeout && name.size() <= max_capability_name_bytes &&
      capability_timeouts_.size() < max_capability_timeouts)
    capability_timeouts_[name] = *timeout;
}

void SolutionSide::answer_capability(const Frame& frame) {
  const auto found = capabilities_.find(frame.id());
  if (found == capabilities_.end()) return;
  outbox_.send(frame.as_reply(found->second.id));
  capabilities_.erase(found);
}

bool SolutionSide::listening() const {
  return process_ && (!calls_.empty() || state_ == State::overdue) && !outbox_.full() &&
         !setup_.to_evaluator->full() && capabilities_.size() < max_open_capabilities;
}

void SolutionSide::receive(std::span<char> buffer) {
  if (const std::size_t count = read_some(incoming_.get(), buffer))
    return lines_.feed({buffer.data(), count});
  pollfd report{process_.value().pipes().run().fd(), POLLIN};
  ::poll(&report, 1, dying_milliseconds);
  lose("");
}

Clock::time_point SolutionSide::advance() {
  while (listening()) {
    const auto line = lines_.next();
    if (!line) break;
    hear(*line);
  }
  const Clock::time_point now = Clock::now();
  if (deadline_ && now >= *deadline_) expire();
  dispatch();

  Clock::time_point due = deadline_.value_or(Clock::time_point::max());
  std::erase_if(capabilities_, [&](const auto& each) {
    const auto& [id, deadline] = each.second;
    due = std::min(due, deadline);
    if (now >= deadline)
      outbox_.send(error_frame(id, "CallTimeout", "the capability did not answer in time"));
    return now >= deadline;
  });
  return due;
}

void SolutionSide::dispatch() {
  while (state_ == State::dead && !calls_.empty())
    end_call(error_frame(calls_.front().id, "Disconnected", record_.death));
  if (calls_.empty()) return;
  const Call& call = calls_.front();
  if (state_ == State::absent) return start();
  if (state_ == State::loading && !deadline_) deadline_ = Clock::now() + call.timeout;
  if (state_ != State::idle) return;
  state_ = State::busy;
  running_id_ = next_id();
  deadline_ = Clock::now() + call.timeout;
  outbox_.send(fmt::format(R"({{"id":{},"type":"call","timeout_ms":{},{}}})", running_id_, call.timeout / 1ms,
                           call.request));
}

void SolutionSide::start() {
  deadline_ = Clock::now() + startup_patience;
  sandbox::Pipe to_solution{0};
  sandbox::Pipe from_solution{0};
  process_.emplace(setup_.executor->start(*setup_.program, {.limits = setup_.limits,
                                                            .core = setup_.core,
                                                            .input = to_solution.read_end.get(),
                                                            .output = from_solution.write_end.get(),
                                                            .host = "solution"}));
  outbox_ = Outbox{std::move(to_solution.write_end)};
  incoming_ = std::move(from_solution.read_end);
  lines_ = LineSplitter{max_frame_bytes};
  state_ = State::starting;
}

void SolutionSide::hear(const LineSplitter::Line& line) {
  if (line.too_long) {
    if (state_ != State::busy) return lose("It wrote too long a line to the judge's channel.");
    state_ = State::idle;
    return end_call(error_frame(calls_.front().id, "Rejected",
                                fmt::format("a frame passes the limit of {} bytes", max_frame_bytes)));
  }
  const auto frame = Frame::parse(line.text);
  if (!frame) return lose("It wrote something other than a frame to the judge's channel.");
  setup_.on_line(line.text);
  const std::string& type = frame->type();
  if (type == "capability") return request_capability(*frame);
  if (type == "shutdown") return lose("It asked to be shut down.");
  if (type == "ready" && state_ == State::starting) {
    record_.starting += Clock::now() - (deadline_.value() - startup_patience);
    state_ = State::loading;
    deadline_.reset();
  } else if (type == "loaded" && state_ == State::loading) {
    state_ = State::idle;
    deadline_.reset();
  } else if ((type == "result" || type == "error") && frame->id() == running_id_ &&
             (state_ == State::busy || state_ == State::overdue)) {
    if (state_ == State::busy && frame->member("code", '"', "") == R"("CallTimeout")") expire();
    if (state_ == State::busy) end_call(frame->as_reply(calls_.front().id));
    state_ = State::idle;
    deadline_.reset();
  }
}

void SolutionSide::request_capability(const Frame& frame) {
  if (frame.id().empty()) return;
  if (state_ == State::overdue)
    return outbox_.send(error_frame(frame.id(), "CallTimeout", "the call has run out of time"));
  if (const std::string fault = frame.excess(); !fault.empty())
    return outbox_.send(error_frame(frame.id(), "Rejected", fault));
  const std::string_view name = frame.member("name", '"', R"("")");
  const auto registered = capability_timeouts_.find(name);
  const Micros timeout = registered == capability_timeouts_.end() ? setup_.call_timeout : registered->second;
  const std::string id = next_id();
  capabilities_[id] = {std::string{frame.id()}, Clock::now() + timeout};
  setup_.to_evaluator->send(fmt::format(R"({{"id":{},"type":"capability","name":{},"args":{}}})", id, name,
                                        frame.member("args", '[', "[]")));
}

void SolutionSide::expire() {
  if (state_ == State::starting) throw std::runtime_error{"the solution's host did not start in time"};
  if (state_ == State::overdue) return lose("");
  const Call& call = calls_.front();
  record_.timed_out = true;
  // A slow import goes on, as starting it again would only fail the next call too.
  end_call(error_frame(call.id, "CallTimeout",
                       fmt::format("the {} did not end within {} ms",
                                   state_ == State::loading ? "import" : "call", call.timeout / 1ms)));
  if (state_ == State::loading) return;
  state_ = State::overdue;
  deadline_ = Clock::now() + interruption_grace;
}

void SolutionSide::end_call(const std::string& reply) {
  setup_.to_evaluator->send(reply);
  waiting_bytes_ -= calls_.front().request.size();
  calls_.pop_front();
  deadline_.reset();
}

void SolutionSide::lose(const std::string& cause) {
  const Execution ran = end_process();
  if (state_ == State::starting)
    throw std::runtime_error{"the solution's host did not start: " + ran.detail + " " +
                             ran.outcome.error.tail};
  if (state_ == State::overdue) {
    state_ = State::absent;
    return;
  }
  state_ = State::dead;
  const bool killed = ran.verdict == Verdict::RE && ran.outcome.usage.ending == sandbox::Ending::killed;
  const std::string how = killed                       ? "It closed the judge's channel."
                          : ran.verdict == Verdict::OK ? "Exit code 0."
                                                       : ran.detail;
  record_.death = "The solution has ended. " + (cause.empty() ? how : cause);
}

void SolutionSide::stop() {
  if (process_) end_process();
}

Execution SolutionSide::end_process() {
  Process& process = process_.value();
  process.pipes().run().kill();
  Execution ran = process.finish();
  process_.reset();
  incoming_.reset();
  outbox_ = {};
  capabilities_.clear();
  deadline_.reset();
  record_.cpu += ran.outcome.usage.cpu;
  record_.peak_memory = std::max(record_.peak_memory, ran.outcome.usage.peak_memory);
  return ran;
}

std::string SolutionSide::next_id() { return fmt::format(R"("j{}")", ++last_id_); }

}  // namespace judged::functions
