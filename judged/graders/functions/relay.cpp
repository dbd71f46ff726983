#include "judged/graders/functions/relay.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "judged/graders/functions/llm_calls.hpp"

namespace judged::functions {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kept_stream_bytes = 1U << 20U;
constexpr std::size_t max_result_bytes = 16U << 20U;
// For an evaluator to end once it has given its result.
constexpr Micros parting_patience = 1s;
constexpr Micros abandonment_check_interval = 250ms;

// The relay keeps the time. The sandbox's limits are only a backstop.
Limits backstop(const Evaluator& evaluator, Bytes memory) {
  const Micros time = evaluator.program.limits.wall + 3 * startup_patience;
  return {time, time, memory};
}

std::map<std::string, std::string> environment_of(const Evaluator& evaluator, const Words& models) {
  auto environment = evaluator.environment;
  if (evaluator.llm) {
    environment["NOJ_LLM_ALLOWED_MODELS"] = join(models, ",");
    environment.insert(
        {{"NOJ_LLM_PROVIDER_ID", ""}, {"NOJ_SUBMISSION_ID", random_token()}, {"NOJ_REJUDGE_SEQ", "0"}});
  }
  return environment;
}

struct Stream {
  int fd{-1};
  std::string kept;

  std::string_view read(std::span<char> buffer) {
    const std::string_view bytes{buffer.data(), read_some(fd, buffer)};
    if (bytes.empty()) fd = -1;
    if (kept.append(bytes).size() > 2 * kept_stream_bytes) kept.erase(0, kept.size() - kept_stream_bytes);
    return bytes;
  }
};

class Relay {
 public:
  Relay(const Problem& problem, const Program& solution, LlmAccess llm, const Worker& worker)
      : worker_{worker},
        evaluator_{problem.evaluator.value()},
        models_{evaluator_.llm ? allowed_models(*evaluator_.llm, llm.models) : Words{}},
        package_{prepare_package(evaluator_, environment_of(evaluator_, models_))},
        finder_{package_},
        solution_{{&worker.executor, &solution, backstop(evaluator_, problem.rules.limits.memory),
                   worker.core, evaluator_.call_timeout, &outbox_,
                   [this](std::string_view line) { finder_.hear_solution(line); }}},
        llm_{llm.outgoing, evaluator_.llm, models_, outbox_},
        process_{start_evaluator(worker.executor, worker.core)},
        output_{process_.pipes().output_fd()},
        error_{process_.pipes().error_fd()} {}

  Evaluation run() {
    bool ended = false;
    bool out_of_time = false;
    while (!ended && !worker_.job_abandoned()) {
      hear_frames();
      const Clock::time_point due = std::min(solution_.advance(), llm_.advance());
      const Clock::time_point now = Clock::now();
      if ((out_of_time = now >= deadline())) break;
      ended = wait(std::min({due, deadline(), now + abandonment_check_interval}) - now);
    }
    if (!ended) process_.pipes().run().kill();
    out_of_time &= !finder_.settled();
    solution_.stop();
    while (output_.fd >= 0) read_output();
    hear_output("\n");
    while (error_.fd >= 0) error_.read(buffer_);
    const Execution ran = process_.finish();
    // Every call passes through here, and the clocks ran on.
    if ((out_of_time || solution_.record().timed_out) && stalls_.stalled() > Micros{})
      throw std::runtime_error{"judged stood still while a time limit ran out"};
    Evaluation evaluation{.out_of_time = out_of_time,
                          .evaluator_ending = ran.detail,
                          .output = revealed(tail(output_.kept, kept_stream_bytes)),
                          .error = revealed(tail(error_.kept, kept_stream_bytes)),
                          .solution = solution_.record()};
    if (!out_of_time) evaluation.result = finder_.result(ran.verdict == Verdict::OK);
    if (evaluation.result) evaluation.result->details = revealed(evaluation.result->details);
    return evaluation;
  }

 private:
  Process start_evaluator(const Executor& executor, int core) {
    const bool online = evaluator_.network && evaluator_.program.language->hosts.contains("evaluator online");
    sandbox::Pipe to_evaluator{0444};
    sandbox::Pipe frames{0};
    Process process =
        executor.start(package_.program, {.limits = backstop(evaluator_, evaluator_.program.limits.memory),
                                          .core = core,
                                          .input = to_evaluator.read_end.get(),
                                          .host = online ? "evaluator online" : "evaluator",
                                          .lend = {{".judged-frames", frames.write_end.get()}}});
    package_.program.bundle.reset();
    outbox_ = Outbox{std::move(to_evaluator.write_end)};
    frames_ = std::move(frames.read_end);
    return process;
  }

  Clock::time_point deadline() const {
    if (settled_at_) return *settled_at_ + parting_patience;
    if (solution_.starting()) return Clock::time_point::max();
    if (!first_output_at_) return started_at_ + startup_patience;
    return *first_output_at_ + evaluator_.program.limits.wall + solution_.record().starting;
  }

  // Returns whether the evaluator has ended.
  bool wait(Clock::duration longest) {
    enum Event : std::size_t { frames, output, error, room, solution, solution_room, answer, end, count };
    std::array<pollfd, count> events{{{outbox_.full() ? -1 : frames_.get(), POLLIN},
                                      {outbox_.full() && !uses_sdk_ ? -1 : output_.fd, POLLIN},
                                      {error_.fd, POLLIN},
                                      {outbox_.waiting_fd(), POLLOUT},
                                      {solution_.incoming_fd(), POLLIN},
                                      {solution_.outbox().waiting_fd(), POLLOUT},
                                      {llm_.fd(), POLLIN},
                                      {process_.pipes().run().fd(), POLLIN}}};
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(std::max(longest, {})).count();
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), static_cast<int>(milliseconds))) < 0)
      throw_errno("poll");
    const auto happened = [&](Event event) { return events.at(event).revents != 0; };
    if (!first_output_at_ && (happened(frames) || happened(output) || happened(error)))
      first_output_at_ = Clock::now();
    if (happened(frames)) read_frames();
    if (happened(output)) read_output();
    if (happened(error)) error_.read(buffer_);
    if (happened(room)) outbox_.flush();
    if (happened(solution_room)) solution_.outbox().flush();
    if (happened(solution)) solution_.receive(buffer_);
    return happened(end);
  }

  void read_frames() {
    const std::size_t count = read_some(frames_.get(), buffer_);
    if (count == 0) frames_.reset();
    uses_sdk_ |= count > 0;
    frame_lines_.feed({buffer_.data(), count});
  }

  void hear_frames() {
    while (const auto line = frame_lines_.next()) obey(line->text);
  }

  void read_output() { hear_output(output_.read(buffer_)); }

  void hear_output(std::string_view bytes) {
    output_lines_.feed(bytes);
    while (const auto line = output_lines_.next()) {
      // An evaluator without the SDK prints its frames.
      if (!uses_sdk_ && line->text.starts_with('{') && line->text.size() <= max_frame_bytes) obey(line->text);
      finder_.hear_evaluator(line->text);
    }
    if (!settled_at_ && finder_.settled()) settled_at_ = Clock::now();
  }

  void obey(std::string_view line) {
    const std::string text = revealed(line);
    const auto frame = Frame::parse(text);
    if (!frame) return;
    const std::string& type = frame->type();
    if (type == "cap_reg") return solution_.register_capability(*frame);
    if (frame->id().empty()) return;
    if (type == "call") solution_.call(*frame);
    if (type == "result" || type == "error") solution_.answer_capability(*frame);
    if (type == "llm" && uses_sdk_) llm_.request(*frame);
  }

  // As the author wrote it: the secret marker goes no further than the relay.
  std::string revealed(std::string_view text) const {
    return replace_all(std::string{text}, package_.marker, plain_marker);
  }

  const Worker& worker_;
  const Evaluator& evaluator_;
  StallWatch stalls_;
  Words models_;
  Package package_;
  ResultFinder finder_;
  Outbox outbox_;
  Fd frames_;
  SolutionSide solution_;
  LlmCalls llm_;
  Process process_;
  Stream output_;
  Stream error_;
  LineSplitter frame_lines_{max_frame_bytes};
  LineSplitter output_lines_{max_result_bytes};
  bool uses_sdk_{};
  Clock::time_point started_at_{Clock::now()};
  std::optional<Clock::time_point> first_output_at_;
  std::optional<Clock::time_point> settled_at_;
  std::array<char, 1 << 16> buffer_{};
};

}  // namespace

Evaluation evaluate(const Problem& problem, const Program& solution, LlmAccess llm, const Worker& worker) {
  return Relay{problem, solution, llm, worker}.run();
}

}  // namespace judged::functions
