#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "judged/languages/secrecy.hpp"

namespace judged {

// Whose work a task is. Users take turns task by task, and so do each user's lanes. So a long submission
// delays nobody for long, and more runs win a user no more of the workers.
struct Lane {
  std::string name;
  bool background{};  // served only when no other lane has work
  unsigned user{};
  // Two live programs can always signal, so a run's open tasks and its others take turns. Other runs go on.
  std::string run;
  Secrecy secrecy{Secrecy::bank};
  bool jobs_take_turns{};  // for long jobs of many steps; otherwise one that has begun ends before the next
                           // begins
};

// The workers. Each running task has a core to itself, as far as there are cores.
class Scheduler {
 public:
  using Task = std::function<void(int core)>;

  Scheduler(int workers, const std::vector<int>& cpus);
  ~Scheduler();

  void add(const Lane& lane, Task task);
  // For a job that has begun.
  void continue_with(const Lane& lane, std::vector<Task> tasks);

  struct Load {
    std::size_t running{};
    std::size_t waiting{};
  };
  Load load() const;

  // Drops the waiting tasks and waits for the running ones.
  void stop();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace judged
