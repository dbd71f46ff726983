#include "sandbox/keeper/processes.hpp"

#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

bool has_pid_namespace() { return ::getpid() == 1; }

template <class Visit>
void for_each_thread(Visit visit) {
  for (const pid_t process : ProcessList{}) for_each_thread_of(process, visit);
}

}  // namespace

ProcessList::ProcessList(Depth depth) {
  if (depth == Depth::descendants && has_pid_namespace()) {
    for_each_numbered(Path{"/proc"}, [&](pid_t id) {
      if (id != 1 && count_ < ids_.size()) ids_[count_++] = id;
    });
    return;
  }
  add_children_of(::getpid());
  for (std::size_t i = 0; depth == Depth::descendants && i < count_; ++i) add_children_of(ids_[i]);
}

void ProcessList::add_children_of(pid_t parent) {
  for_each_thread_of(parent, [&](pid_t thread) {
    const Fd file = open_about(thread, Path{"task/", thread, "/children"});
    std::array<char, 4096> text;
    pid_t child = 0;
    for (ssize_t size = 0; (size = ::read(file.get(), text.data(), text.size())) > 0;) {
      for (const char letter : std::span{text}.first(static_cast<std::size_t>(size))) {
        if (letter == ' ' && count_ < ids_.size()) ids_[count_++] = child;
        child = letter == ' ' ? 0 : child * 10 + (letter - '0');
      }
    }
  });
}

bool is_of_the_run(pid_t id) {
  if (has_pid_namespace()) return id > 1;
  for (const pid_t init = ::getpid(); id > 1;) {
    id = static_cast<pid_t>(status_of(id).number("PPid:").value_or(0));
    if (id == init) return true;
  }
  return false;
}

void signal_the_run(int signal) {
  // From pid 1 this reaches every other process of the namespace, and a fork cannot outrun it.
  if (has_pid_namespace()) return static_cast<void>(::kill(-1, signal));
  for (const pid_t process : ProcessList{}) ::kill(process, signal);
}

// Without a namespace every fork waits for init's answer, so their number only falls.
void end_the_run() {
  for (pid_t dead = 0; (dead = ::waitpid(-1, nullptr, WNOHANG | __WALL)) >= 0;) {
    if (dead > 0) continue;
    signal_the_run(SIGKILL);
    ::waitpid(-1, nullptr, __WALL);
  }
}

std::size_t count_threads() {
  std::size_t count = 0;
  for_each_thread([&](pid_t) { ++count; });
  return count;
}

bool any_thread_is_busy() {
  bool busy = false;
  for_each_thread([&](pid_t thread) {
    const KernelText status = status_of(thread);
    const std::string_view state = status.after("State:\t");
    busy |= state.starts_with('R') || state.starts_with('D');
  });
  return busy;
}

void pin_every_thread(int core) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  for_each_thread([&](pid_t thread) { ::sched_setaffinity(thread, sizeof cores, &cores); });
}

Micros longest_wait_for_core(Micros run_cpu) {
  Micros longest{};
  for_each_thread([&](pid_t thread) {
    const KernelText times{open_about(thread, "schedstat").get()};
    if (times.after("").empty()) return;
    char* next = nullptr;
    const Micros ran{std::strtoll(times.after("").data(), &next, 10) / 1000};
    const Micros waited{std::strtoll(next, nullptr, 10) / 1000};
    longest = std::max(longest, waited - std::max(run_cpu - ran, Micros{}));
  });
  return longest;
}

}  // namespace judged::sandbox::keeper
