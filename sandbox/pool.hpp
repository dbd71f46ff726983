#pragma once

#include <linux/filter.h>

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "sandbox/isolation.hpp"
#include "sandbox/memory_file.hpp"
#include "sandbox/root.hpp"
#include "sandbox/usage.hpp"

namespace judged::sandbox {

// A layer of the sandbox could not be set up. Never the program's doing.
struct SetupError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace wire {
struct Descriptors;
struct Report;
}  // namespace wire

// Throws SetupError if it tells of a failure.
wire::Report receive_report(int socket, wire::Descriptors& descriptors);

// What stays the same from run to run, and is built once for each slot.
struct Profile {
  std::shared_ptr<const Root> root;
  std::vector<std::string> environment;
  std::vector<sock_filter> filter;
  std::vector<sock_filter> keeper_filter;
  // A tap device, whose other end is Run::take_tap(). Such a slot serves one run. See launcher/tap.hpp.
  bool network{};

  // With this, the command is started once for each slot and held as it opens its script, which the
  // root must hold, as it must wire::preload_library. Each run is a fork of it, and RunSpec::argv is not
  // used. See keeper/preload.cpp.
  struct Interpreter {
    std::vector<std::string> command;
    std::string script;  // an absolute path
  };
  std::optional<Interpreter> interpreter;
};

// Descriptors here are borrowed until start() returns.
struct RunSpec {
  std::shared_ptr<const Profile> profile;
  std::vector<std::string> argv;
  int executable{-1};                     // run this file, not the path argv[0]
  std::map<std::string, int> place;       // files to copy into the working directory
  std::map<std::string, int> lend;        // files to link there, which must be readable to all and no more
  std::vector<std::string> collect;       // files to open there, or under /tmp/, once every process has died
  int bundle{-1};                         // files and folders to copy there; see MemoryFile
  std::vector<std::string> pack_all_but;  // if there are any, the other files there are packed at the end
  Limits limits;
  // A file in the working directory, of which up to `file_allowance` comes on top of the memory limit.
  std::string output_file;
  Bytes file_allowance{};
  bool needs_peak{true};  // else Usage::peak_memory may include the host's files, which saves sampling
  int core{-1};
  bool more_to_come{};  // like runs will follow at once, so have sandboxes ready for them
  int input{-1};
  int output{-1};
  int error{-1};
};

struct RunResult {
  Usage usage;
  std::map<std::string, Fd> files;  // those of RunSpec::collect that are regular files
  Fd packed;                        // a bundle, unless it would pass the memory limit
};

class Pool;

// Slots are told apart by profile and stack size, which is fixed when a process starts.
using SlotKind = std::pair<std::shared_ptr<const Profile>, Bytes>;

// A running sandbox. Dropping it kills the program.
class Run {
 public:
  // Readable once wait() would not block.
  int fd() const { return slot_.get(); }
  void kill() const;
  // These two give nothing if the run has ended.
  std::optional<Glance> glance() const;
  // Stops every process, and the wall clock. The next turn's CPU time counts from here.
  std::optional<Glance> pause() const;
  // Begins a turn on this core, with these limits on its times.
  void resume(const Limits& limits, int core) const;
  Fd take_tap() { return std::move(tap_); }
  // Call once. Throws SetupError.
  RunResult wait();

 private:
  friend class Pool;
  Run(Pool& pool, SlotKind kind, Fd slot, std::vector<std::string> collect);

  Pool* pool_;
  SlotKind kind_;
  Fd slot_;
  Fd tap_;
  std::vector<std::string> collect_;
};

// Owns the launcher and the idle slots, each of which has its next sandbox prepared. Thread-safe.
class Pool {
 public:
  struct Options {
    Isolation isolation{};
    std::filesystem::path launcher;
    std::string cgroup;             // empty: the one this process is in
    std::filesystem::path scratch;  // where runs' files lie at `landlock`
    unsigned first_uid{1'900'000'000};
    int max_processes{128};
    bool use_memory_peak{true};
    // Of each kind in use, so that a run need not wait while its sandbox is prepared.
    std::size_t spare_slots{2};
  };

  // At `full` it needs root, which the caller can drop afterwards. Throws SetupError, in which "{command}"
  // stands for the caller's command line.
  explicit Pool(Options options);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  Run start(const RunSpec& spec);

  void end_idle_slots();

  const Means& means() const { return means_; }

  // Readable once the launcher has ended.
  int launcher_fd() const { return launcher_.get(); }
  bool alive() const;
  // Ends every sandbox, running or not, and waits until the launcher has cleaned up.
  void shut_down();

 private:
  friend class Run;
  friend class RootBuilder;

  // They end when their profile has no other owner.
  struct IdleSlots {
    std::weak_ptr<const Profile> profile;
    std::deque<Fd> slots;
  };

  Fd request_root() const;
  std::deque<Fd>& idle_slots(const SlotKind& kind);
  Fd take_slot(const SlotKind& kind);
  void add_spare(const SlotKind& kind);
  Fd make_slot(const SlotKind& kind) const;
  void return_slot(const SlotKind& kind, Fd slot);

  Options options_;
  Means means_;
  Fd skeletons_;  // their folder
  Fd launcher_;
  pid_t launcher_pid_{};
  std::mutex mutex_;
  std::map<std::pair<const Profile*, Bytes>, IdleSlots> idle_;
};

}  // namespace judged::sandbox
