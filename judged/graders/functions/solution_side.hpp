#pragma once

#include <deque>
#include <functional>
#include <span>

#include "judged/engine/executor.hpp"
#include "judged/graders/functions/frames.hpp"
#include "judged/graders/functions/lines.hpp"

namespace judged::functions {

inline constexpr Micros startup_patience = std::chrono::seconds{30};

// The submission's process, and the calls and capabilities that are under way. The process starts at the
// first call, and is heard only while a call waits, so an evaluator's handlers run at no other time.
class SolutionSide {
 public:
  struct Setup {
    const Executor* executor{};
    const Program* program{};
    Limits limits;
    int core{-1};
    Micros call_timeout{};
    Outbox* to_evaluator{};
    std::function<void(std::string_view)> on_line;
  };
  struct Record {
    Micros cpu{};
    Bytes peak_memory{};
    Clock::duration starting{};  // the judge's own time, before any of the submission has run
    bool timed_out{};
    std::string death;  // how it ended, if it was not asked to
  };

  explicit SolutionSide(Setup setup) : setup_{std::move(setup)} {}

  // The evaluator's frames.
  void call(const Frame& frame);
  void register_capability(const Frame& frame);
  void answer_capability(const Frame& frame);

  // To poll, or -1.
  int incoming_fd() const { return listening() ? incoming_.get() : -1; }
  Outbox& outbox() { return outbox_; }
  void receive(std::span<char> buffer);
  // Does whatever is due, and returns when more will be.
  Clock::time_point advance();

  bool starting() const { return state_ == State::starting; }
  const Record& record() const { return record_; }
  void stop();

 private:
  // It is overdue from a call's time-out until it shows that it has left that call.
  enum class State { absent, starting, loading, idle, busy, overdue, dead };
  struct Call {
    std::string id;
    std::string request;  // the members that name the function and its arguments
    Micros timeout{};
  };
  struct Capability {
    std::string id;
    Clock::time_point deadline;
  };

  bool listening() const;
  void start();
  void dispatch();
  void hear(const LineSplitter::Line& line);
  void request_capability(const Frame& frame);
  void expire();
  void end_call(const std::string& reply);
  void lose(const std::string& cause);
  Execution end_process();
  std::string next_id();

  Setup setup_;
  State state_{State::absent};
  std::optional<Process> process_;
  Fd incoming_;
  LineSplitter lines_{max_frame_bytes};
  Outbox outbox_;
  std::deque<Call> calls_;
  std::size_t waiting_bytes_{};
  std::string running_id_;
  std::optional<Clock::time_point> deadline_;  // of the state
  std::map<std::string, Micros, std::less<>> capability_timeouts_;
  std::map<std::string, Capability, std::less<>> capabilities_;  // by the id that the evaluator knows
  std::uint64_t last_id_{};
  Record record_;
};

}  // namespace judged::functions
