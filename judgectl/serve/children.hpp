#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <optional>

#include "base/fd.hpp"
#include "base/text.hpp"

namespace judged::ctl {

struct ChildPlan {
  Words argv;                                    // from the program's path
  std::map<std::string, std::string> variables;  // besides ours
  std::vector<int> lent;                         // descriptors, which keep their numbers
  std::function<void()> before_exec;             // runs in the child
  int signal_if_orphaned{};
};

struct Child {
  pid_t pid{};
  Fd lifeline;
  std::optional<int> wait_status;

  bool runs() const { return !wait_status; }
  void signal(int number) const;
  // Such as "exited with status 2".
  std::string ending() const;
};

// The programs that this single-threaded process keeps running. From its making, the signals that ask to stop
// are only counted. Each child has a session of its own, so that a terminal's Ctrl-C comes to us alone.
class Children {
 public:
  Children();

  // Its standard output is our standard error.
  const Child& start(const ChildPlan& plan);

  // Returns after any signal, once `patience` is over, or with true when `watched` can be read.
  bool wait(std::optional<std::chrono::milliseconds> patience = {}, int watched = -1);
  // Gives what a dead child left behind a few seconds to end.
  void wait_for_orphans();

  int stop_requests() const { return stop_requests_; }

 private:
  void reap();

  Fd signals_;
  std::list<Child> children_;
  int stop_requests_{};
  bool has_descendants_{};
};

}  // namespace judged::ctl
