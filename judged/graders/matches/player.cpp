#include "judged/graders/matches/player.hpp"

#include <poll.h>

#include "base/file.hpp"
#include "judged/graders/matches/protocol.hpp"

namespace judged {
namespace {

constexpr Bytes max_turn_output = mebibytes(16);

// Untouched pages cost nothing, whereas growing by steps would leave a long output's copies behind.
void keep_output(std::string& output, std::string_view more) {
  if (output.size() > (1U << 18U)) output.reserve(max_turn_output.count + (1U << 16U));
  output.append(more);
}

Micros own_time(const sandbox::Usage& usage, const Limits& limits) {
  if (usage.ending == sandbox::Ending::wall_limit) return limits.wall;
  return std::min(std::max(usage.wall - usage.waited, usage.cpu), limits.wall);
}

Turn turn_of(const Execution& ran, std::string output, const Limits& limits) {
  std::string detail = ran.detail;
  if (ran.verdict == Verdict::RE) detail.append(" ").append(tail(trim(ran.outcome.error.tail), 500));
  return {ran.verdict,
          std::move(output),
          std::move(detail),
          ran.outcome.usage.cpu,
          ran.outcome.usage.peak_memory,
          own_time(ran.outcome.usage, limits)};
}

}  // namespace

Turn Player::play(const Prompt& prompt, const Worker& worker, Micros time_left) {
  limits_.wall = std::min(turn_wall_, time_left);
  if (end_ == AnswerEnd::exit) return run_to_its_end(prompt.whole, worker);
  Micros before_exit{};
  if (process_) {
    process_->resume(worker.core, limits_.wall);
    // One that was about to exit when it was paused has not had its turn yet.
    Turn turn = converse(prompt.latest);
    if (turn.verdict != Verdict::OK || !trim(turn.output).empty()) return turn;
    before_exit = turn.took;
  }
  sandbox::Pipe pipe{0444};
  process_.emplace(worker.executor.start(*program_, {.limits = limits_,
                                                     .core = worker.core,
                                                     .input = pipe.read_end.get(),
                                                     .output_cap = {UINT64_MAX},
                                                     .fresh = true}));
  input_ = std::move(pipe.write_end);
  pipe.read_end.reset();
  if (::fcntl(input_.get(), F_SETFL, O_NONBLOCK) != 0) throw_errno("make a pipe non-blocking");
  Turn turn = converse(prompt.whole);
  turn.took += before_exit;
  return turn;
}

Turn Player::run_to_its_end(const std::string& input, const Worker& worker) const {
  struct Ran : Execution {
    std::string output;
  };
  const auto file = sandbox::MemoryFile::sealed(input);
  Ran ran = faster_of_doubtful(limits_, [&] {
    const Fd standard_input = file.reopen();
    Process process = worker.executor.start(*program_, {.limits = limits_,
                                                        .core = worker.core,
                                                        .input = standard_input.get(),
                                                        .output_cap = max_turn_output});
    std::string output;
    std::array<char, 1 << 16> buffer;
    while (const std::size_t count = process.pipes().read(buffer)) {
      if (output.size() <= max_turn_output.count) keep_output(output, {buffer.data(), count});
    }
    return Ran{process.finish(), std::move(output)};
  });
  return turn_of(ran, std::move(ran.output), limits_);
}

// Only what starts at `fresh_from` is new, so a slow trickle is not searched again and again.
std::optional<std::size_t> Player::length_of_answer(std::string_view output, std::size_t fresh_from) const {
  const std::size_t found =
      end_ == AnswerEnd::line
          ? output.find('\n', fresh_from)
          : find_marker(output, fresh_from - std::min(fresh_from, keep_running_marker.size()));
  return found == std::string_view::npos ? std::nullopt : std::optional{found};
}

Turn Player::converse(std::string_view input) {
  sandbox::PipedRun& pipes = process_->pipes();
  std::string output;
  std::array<char, 1 << 16> buffer;
  while (pipes.output_fd() >= 0) {
    std::array<pollfd, 3> events{{{input.empty() ? -1 : input_.get(), POLLOUT},
                                  {pipes.output_fd(), POLLIN},
                                  {pipes.error_fd(), POLLIN}}};
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), -1)) < 0) throw_errno("poll");
    if (events[0].revents != 0) {
      const ssize_t count = ::write(input_.get(), input.data(), input.size());
      input.remove_prefix(count >= 0 ? static_cast<std::size_t>(count) : errno == EAGAIN ? 0 : input.size());
    }
    if (events[1].revents == 0 && events[2].revents == 0) continue;
    const std::size_t before = output.size();
    keep_output(output, {buffer.data(), pipes.pump(buffer)});
    if (before == 0) output.erase(0, output.find_first_not_of(" \t\r\n"));
    if (const auto length = length_of_answer(output, before)) {
      Turn turn = pause(std::move(output.erase(*length)));
      if (!input.empty()) process_.reset();  // it would find the rest of this prompt before the next
      return turn;
    }
    if (output.size() > max_turn_output.count) {
      const Micros took = pause("").took;
      process_.reset();
      return {.verdict = Verdict::OLE, .detail = "Output passed its limit.", .took = took};
    }
  }
  input_.reset();
  return turn_of(std::exchange(process_, std::nullopt)->finish(), std::move(output), limits_);
}

Turn Player::pause(std::string answer) {
  const auto glance = process_->pipes().run().pause();
  if (!glance) {
    Turn turn = turn_of(std::exchange(process_, std::nullopt)->finish(), std::move(answer), limits_);
    if (turn.verdict == Verdict::RE) turn.verdict = Verdict::OK;  // as it would be, had the pause come first
    return turn;
  }
  const Evidence evidence{glance->usage};
  const Verdict verdict = classify(limits_, evidence);
  if (verdict == Verdict::IE) throw std::runtime_error{explain(verdict, limits_, evidence)};
  if (verdict != Verdict::OK) process_.reset();
  return {verdict,           std::move(answer),         explain(verdict, limits_, evidence),
          glance->usage.cpu, glance->usage.peak_memory, own_time(glance->usage, limits_)};
}

}  // namespace judged
