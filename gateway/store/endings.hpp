#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace judged::gateway {

// Joins a caller who waits for a job's result with the worker who has the job. Thread-safe.
class Endings {
 public:
  // Watches for as long as the result is held, and stopping that gives the job up. `wake` must not block.
  // Null once it drains.
  std::shared_ptr<std::stop_source> watch(const std::string& job_id, std::function<void()> wake) {
    const std::lock_guard lock{mutex_};
    if (draining_) return nullptr;
    Watcher& watcher = watchers_[job_id] = {std::move(wake)};
    watched_.notify_one();
    return {&watcher.departure, [this, job_id](const std::stop_source*) {
              const std::lock_guard leaving{mutex_};
              watchers_.erase(job_id);
            }};
  }

  // Stops if the job's watcher gives it up.
  std::stop_token departure(const std::string& job_id) {
    const std::lock_guard lock{mutex_};
    const auto watcher = watchers_.find(job_id);
    return watcher == watchers_.end() ? std::stop_token{} : watcher->second.departure.get_token();
  }

  void announce(const std::string& job_id) {
    const std::lock_guard lock{mutex_};
    if (const auto watcher = watchers_.find(job_id); watcher != watchers_.end()) watcher->second.wake();
  }

  // False once told to stop.
  bool await_watcher(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    return watched_.wait(lock, stop, [&] { return !watchers_.empty(); }) && !stop.stop_requested();
  }

  // Takes no further watcher. Returns whether all have gone.
  bool drain() {
    const std::lock_guard lock{mutex_};
    draining_ = true;
    return watchers_.empty();
  }

 private:
  struct Watcher {
    std::function<void()> wake;
    std::stop_source departure;
  };

  std::mutex mutex_;
  std::condition_variable_any watched_;
  std::unordered_map<std::string, Watcher> watchers_;  // by job id
  bool draining_{};
};

}  // namespace judged::gateway
