#include "sandbox/piped_run.hpp"

#include <poll.h>
#include <sys/stat.h>

#include <array>

#include "base/file.hpp"

namespace judged::sandbox {
namespace {

constexpr std::chrono::milliseconds long_gap{100};

}  // namespace

Pipe::Pipe(mode_t mode) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("pipe");
  read_end.reset(ends[0]);
  write_end.reset(ends[1]);
  if (::fchmod(write_end.get(), mode) != 0) throw_errno("chmod a pipe");
}

PipedRun::PipedRun(Pool& pool, RunSpec spec, Caps caps) : caps_{std::move(caps)} {
  const Fd nothing = spec.input < 0 ? MemoryFile::sealed("").reopen() : Fd{};
  if (nothing) spec.input = nothing.get();
  std::optional<Pipe> output;
  if (spec.output < 0) {
    spec.output = output.emplace(0222).write_end.get();
    output_ = std::move(output->read_end);
  }
  Pipe error{0222};
  spec.error = caps_.merged ? spec.output : error.write_end.get();
  error_ = std::move(error.read_end);
  run_.emplace(pool.start(spec));
  attended_at_ = std::chrono::steady_clock::now();
}

std::size_t PipedRun::take(Fd& pipe, std::span<char> buffer, Excerpt& excerpt, Bytes cap) {
  const std::size_t count = read_some(pipe.get(), buffer);
  if (count == 0) pipe.reset();
  excerpt.append({buffer.data(), count}, caps_.kept);
  if (excerpt.total > cap && !std::exchange(outcome_.over_cap, true)) run_->kill();
  return count;
}

void PipedRun::await(std::span<pollfd> events) {
  for (long ready = 0; ready == 0;) {
    ready = TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), caps_.is_abandoned ? 200 : -1));
    if (ready < 0) throw_errno("poll");
    if (!caps_.is_abandoned || !caps_.is_abandoned()) continue;
    caps_.is_abandoned = nullptr;
    run_->kill();
  }
}

// Both pipes end when the sandbox does.
std::size_t PipedRun::pump(std::span<char> buffer) {
  std::array<pollfd, 2> pipes{{{output_.get(), POLLIN}, {error_.get(), POLLIN}}};
  await(pipes);
  if (pipes[1].revents != 0) take(error_, buffer, outcome_.error, caps_.error);
  return pipes[0].revents != 0 ? take(output_, buffer, outcome_.output, caps_.output) : 0;
}

std::size_t PipedRun::read(std::span<char> buffer) {
  if (const auto gap = std::chrono::steady_clock::now() - attended_at_; gap > long_gap)
    outcome_.unattended += std::chrono::ceil<Micros>(gap);
  std::size_t count = 0;
  while (output_ && count == 0) count = pump(buffer);
  attended_at_ = std::chrono::steady_clock::now();
  return count;
}

Outcome PipedRun::finish() {
  std::array<char, 1 << 16> discarded;
  while (output_ || error_) pump(discarded);
  pollfd report{run_->fd(), POLLIN};
  await({&report, 1});
  RunResult result = run_->wait();
  outcome_.usage = result.usage;
  outcome_.files = std::move(result.files);
  outcome_.packed = std::move(result.packed);
  return std::move(outcome_);
}

}  // namespace judged::sandbox
