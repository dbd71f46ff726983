#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace judged {

// A thread for each task. Destroying the group waits for them. Thread-safe.
class ThreadGroup {
 public:
  ~ThreadGroup() { wait_until_fewer_than(1); }

  // `task` must not throw. Throws std::system_error if no thread can be had.
  void start(std::function<void()> task) {
    const std::lock_guard lock{mutex_};
    std::thread{[this, task = std::move(task)]() mutable {
      std::exchange(task, nullptr)();
      const std::lock_guard ending{mutex_};
      --running_;
      ended_.notify_all();
    }}.detach();
    ++running_;
  }

  void wait_until_fewer_than(std::size_t count) {
    std::unique_lock lock{mutex_};
    ended_.wait(lock, [&] { return running_ < count; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::size_t running_{};
};

}  // namespace judged
