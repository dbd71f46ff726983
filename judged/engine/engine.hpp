#pragma once

#include <variant>

#include "judged/engine/compiler.hpp"
#include "judged/engine/grader.hpp"
#include "judged/engine/scheduler.hpp"
#include "judged/host/delayed_action.hpp"

namespace judged {

// Who hears of a job. Each is called from the workers, and only `on_result` must be set.
struct JobListener {
  // Not called if the daemon is going down, as the result would be untrue.
  std::function<void(Result)> on_result;
  std::function<void(std::size_t done, std::size_t total)> on_progress;
  // Once this holds, the job starts no more steps and ends with a failure.
  std::function<bool()> abandoned;
};

// Takes every kind of job through the queue, the compiler and its grader's steps. Thread-safe.
class Engine {
 public:
  Engine(const Config& config, const Executor& executor, Compiler& compiler, std::function<void()> on_rest);

  void start(std::shared_ptr<Grader> grader, const Lane& lane, JobListener listener);

  Scheduler::Load load() const { return scheduler_.load(); }
  // It does so by itself after a quiet while: gives back the memory that only work in progress needs.
  void rest();
  // Drops the jobs that wait, and waits for the steps that run.
  void stop() { scheduler_.stop(); }

 private:
  class RunningJob;
  using Compiled = std::variant<Compilation, Failure>;
  using CompileWaiter = std::function<void(const Compiled&)>;

  // Returns false if nobody compiles this now. The caller must then do so, and call share_compiled().
  bool await_compiled(const std::string& key, CompileWaiter waiter);
  void share_compiled(const std::string& key, const Compiled& compiled);

  const Executor& executor_;
  Compiler& compiler_;
  int retries_;
  std::function<void()> on_rest_;
  std::mutex mutex_;
  std::map<std::string, std::vector<CompileWaiter>> compiling_;
  Scheduler scheduler_;
  DelayedAction rest_when_quiet_{std::chrono::seconds{10}, [this] { rest(); }};
};

}  // namespace judged
