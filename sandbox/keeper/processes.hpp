#pragma once

#include <sys/types.h>

#include <array>
#include <span>

#include "base/units.hpp"

// The processes of a run, which are its init's descendants: init is pid 1 of their namespace, or else their
// subreaper, so none can leave.
namespace judged::sandbox::keeper {

// Twice the most that a config may allow, as forks that init has let go on are not seen at once.
inline constexpr std::size_t most_processes = 8192;

// One that is born or orphaned meanwhile may be missed.
class ProcessList {
 public:
  enum class Depth { children, descendants };
  explicit ProcessList(Depth depth = Depth::descendants);

  const pid_t* begin() const { return ids_.data(); }
  const pid_t* end() const { return ids_.data() + count_; }

 private:
  void add_children_of(pid_t parent);

  std::array<pid_t, most_processes> ids_;
  std::size_t count_{};
};

// By the id of a process or a thread.
bool is_of_the_run(pid_t id);
void signal_the_run(int signal);
// Kills and reaps them all.
void end_the_run();

std::size_t count_threads();
bool any_thread_is_busy();
void pin_every_thread(int core);

// The longest that any thread has waited for a core, less what its siblings can account for out of the
// `run_cpu` that all of them used. So a program cannot raise it.
Micros longest_wait_for_core(Micros run_cpu);

}  // namespace judged::sandbox::keeper
