#include "sandbox/launcher/keeper_start.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>

#include <vector>

#include "sandbox/keeper/confinement.hpp"
#include "sandbox/launcher/require.hpp"

namespace judged::sandbox::launcher {
namespace {

Fd new_memory_file() {
  Fd file{::memfd_create("judged", MFD_CLOEXEC)};
  require(static_cast<bool>(file), "memfd_create");
  return file;
}

// Leaves the process these descriptors, numbered from 0, and nothing else of the launcher's.
void keep_only(std::vector<int> descriptors) {
  for (int& fd : descriptors) fd = ::fcntl(fd, F_DUPFD, 100);
  int next = 0;
  for (const int fd : descriptors) require(::dup2(fd, next++) >= 0, "arrange descriptors");
  require(::close_range(static_cast<unsigned>(next), ~0U, 0) == 0, "close descriptors (Linux 5.9 is needed)");
}

// An interpreter looks at its streams as it starts, so they are of the kinds that a run will have.
void arrange_descriptors(keeper::Slot& slot) {
  std::array<int, 2> pipe{};
  require(::pipe(pipe.data()) == 0, "pipe");
  std::vector<int> kept{new_memory_file().release(), pipe[1], pipe[1], new_memory_file().release()};
  keeper::Slot moved = slot;
  for (int* fd : {&moved.daemon, &moved.cgroups.memory, &moved.cgroups.pids, &moved.cgroups.cpu,
                  &moved.host_counters, &moved.landlock.keeper_rules, &moved.landlock.program_rules}) {
    if (*fd >= 0) kept.push_back(std::exchange(*fd, static_cast<int>(kept.size())));
  }
  write_all(kept[keeper::slot_descriptor], {reinterpret_cast<const char*>(&moved), sizeof moved});
  keep_only(std::move(kept));
  slot = moved;
}

}  // namespace

keeper::Slot slot_for(const wire::SlotRequest& request, int socket, const Means& means) {
  keeper::Slot slot{.means = means,
                    .daemon = socket,
                    .host_counters = means.has_cgroups ? -1 : ::open("/proc/vmstat", O_RDONLY),
                    .counting = request.counting,
                    .scratch = request.scratch,
                    .filter = request.filter,
                    .keeper_filter = request.keeper_filter};
  std::ranges::copy(request.script.bytes, slot.script.begin());
  return slot;
}

void limit_resources(Bytes stack, Isolation level) {
  // Solutions raise their own stack limit, so the hard one is left open, if the host allows that.
  if (rlimit limit{stack.count, RLIM_INFINITY}; ::setrlimit(RLIMIT_STACK, &limit) != 0) {
    ::getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = std::min<rlim_t>(stack.count, limit.rlim_max);
    require(
        limit.rlim_cur >= std::min(stack, mebibytes(1024)).count && ::setrlimit(RLIMIT_STACK, &limit) == 0,
        "raise the stack limit (at every level, `ulimit -Hs` must be unlimited, or at least 1 GiB)");
  }
  // Below `full` a program lowers its own, as it starts.
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max =
      level == Isolation::full ? keeper::most_descriptors
                               : std::min<rlim_t>(descriptors.rlim_max, 2 * keeper::most_files);
  require(::setrlimit(RLIMIT_NOFILE, &descriptors) == 0, "limit descriptors");
  // The kernel ignores a limit of 0 when core dumps go to a pipe, and takes 1 to mean "none".
  const rlimit one_byte{1, 1};
  ::setrlimit(RLIMIT_CORE, &one_byte);
  for (const auto resource : {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE}) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(resource, &limit);
  }
  // A huge page would count 2 MB for one touched byte.
  require(::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0, "disable transparent huge pages");
}

void limit_pending_signals() {
  // Each timer holds one too.
  const rlimit signals{1024, 1024};
  ::setrlimit(RLIMIT_SIGPENDING, &signals);
}

void become_keeper(wire::SlotRequest& request, keeper::Slot& slot, const char* preload_library) {
  const auto command = request.interpreter.pointers();
  auto environment = request.environment.pointers();
  environ = environment.data();
  arrange_descriptors(slot);
  if (command[0] == nullptr) keeper::serve(slot);
  require(::setenv("LD_PRELOAD", preload_library, 1) == 0 && ::setenv("JUDGED_WAITS", "1", 1) == 0,
          "prepare the interpreter");
  ::execv(command[0], command.data());
  throw_errno(std::string{"start "} + command[0]);
}

void live_as_slot(const keeper::Slot& slot, const std::function<void()>& life) {
  try {
    life();
  } catch (const std::exception& error) {
    wire::send_failure(slot.daemon, error.what(), 0);
  }
  ::_exit(1);
}

}  // namespace judged::sandbox::launcher
