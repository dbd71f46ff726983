#pragma once

#include <sys/resource.h>

#include "sandbox/keeper/held_call.hpp"
#include "sandbox/keeper/keeper.hpp"

namespace judged::sandbox::keeper {

// Lets a peak pass the limit, and so be measured, before the run is killed.
inline constexpr Bytes memory_margin = mebibytes(8);
inline constexpr Micros usual_sampling_interval = std::chrono::milliseconds{2};

// How the processes, the memory and the CPU time of one run are limited and counted.
class Counter {
 public:
  // Like fork, with the child counted. The child reports a failure on `child_channel`. Its id is stored at
  // `thread_id`, unless that is null.
  virtual pid_t fork_inside(Channel child_channel, int* thread_id) = 0;
  // Does all that need not wait for the run, such as opening files.
  virtual void prepare() = 0;
  // `start` must outlive this.
  virtual void limit(const wire::Start& start) = 0;

  virtual Micros sampling_interval() const = 0;
  virtual void sample() = 0;
  virtual Micros cpu() = 0;
  // `usage` already says how the program ended, if it has.
  virtual void measure_memory(Usage& usage) = 0;
  // Answers a call that would take a process or memory.
  virtual void admit(const HeldCall& call, const AnsweredCall& shape) = 0;

 protected:
  ~Counter() = default;
};

// A file in the working directory, of which up to `allowance` is not the program's memory.
struct OutputFile {
  const char* name{};
  Bytes allowance{};

  // By its pages, as a hole in it takes no memory.
  Bytes size() const;
};

inline Bytes less(Bytes whole, Bytes part) { return {whole.count - std::min(whole, part).count}; }

Micros now();

// Of all the processes that init has reaped.
rusage reaped_usage();
inline Bytes largest_resident_set(const rusage& used) {
  return kibibytes(static_cast<std::uint64_t>(used.ru_maxrss));
}

}  // namespace judged::sandbox::keeper
