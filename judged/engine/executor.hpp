#pragma once

#include <memory>

#include "judged/engine/classify.hpp"
#include "judged/engine/uplink.hpp"
#include "judged/host/stall_watch.hpp"
#include "judged/languages/language.hpp"
#include "judged/languages/secrecy.hpp"
#include "model/result.hpp"
#include "model/source.hpp"
#include "sandbox/memory_file.hpp"
#include "sandbox/piped_run.hpp"

namespace judged {

class Sandboxes;

// Ready to run: an executable, or a source that its interpreter accepts.
struct Program {
  const Language* language{};
  sandbox::MemoryFile file;
  Bytes image_end{};  // of an executable: the address at which its static data ends
  std::shared_ptr<const sandbox::MemoryFile> bundle;  // files that lie beside it when it runs
  ToolchainPointer toolchain;                         // which it keeps, whatever becomes of the host's
  Secrecy secrecy{};
  Preload preload;
  std::string other_name;  // in place of its language's source_name, if one of its files has that

  // The same with a file of its own, which no other job's runs can map or lock, unless it is to share that.
  std::shared_ptr<const Program> copy_for(Secrecy its_secrecy, bool shares_file = false) const;
};

// The files of `first`, if there is one, and then these. Null if there are none.
std::shared_ptr<const sandbox::MemoryFile> bundle_of(const std::vector<File>& files,
                                                     const sandbox::MemoryFile* first = nullptr);

struct Build {
  const Language* language{};
  ToolchainPointer toolchain;
  std::string_view source;
  Words options;
  int core{-1};
  std::map<std::string, int> lend;
  std::shared_ptr<const sandbox::MemoryFile> bundle;  // files beside the source
  Bytes run_memory{};  // the program's limit, all of which its initialised data may fill
  // It then has longer to compile, and an executable or an archive runs without the files, which may be a
  // whole folder.
  bool by_author{};
  bool unchecked{};              // see Language::unchecked_compile
  std::string other_name;        // see Program
  std::optional<Limits> limits;  // see Source::compile_limits
};

struct Compilation {
  std::shared_ptr<const Program> program;  // null for CE
  std::string diagnostics;
  bool timed_out{};
  std::shared_ptr<const TestResult> ran;  // null if no compiler did

  // What keeping it costs.
  Bytes size() const {
    Bytes all{diagnostics.size() + 4096};
    if (ran) all.count += ran->error.head.size() + ran->output.head.size();
    if (program)
      all.count += program->file.size().count + (program->bundle ? program->bundle->size().count : 0);
    return all;
  }
  bool is_outdated() const { return program && program->toolchain != program->language->toolchain(); }
};

struct Execution {
  Verdict verdict{};  // OK, TLE, MLE, OLE or RE
  // What a wrong output means. A Python thread can die of MemoryError while the process ends cleanly.
  Verdict if_wrong{Verdict::WA};
  std::string detail;
  sandbox::Outcome outcome;
};

TestResult test_result_of(Execution ran);

// How to start a program. Descriptors are borrowed until it has started.
struct Launch {
  Limits limits;
  int core{-1};
  int input{-1};
  int output{-1};  // without one, a pipe for Process::pipes()
  Bytes output_cap{mebibytes(64)};
  Bytes error_cap{UINT64_MAX};
  std::size_t kept_output{Excerpt::end_bytes};  // of the start of each stream
  bool merge_errors{};
  std::function<bool()> is_abandoned;  // it is then killed
  Words arguments;
  std::string host;  // one of the language's, to run in the program's place
  std::map<std::string, int> lend;
  Words collect;
  Words pack_all_but;  // see sandbox::RunSpec
  int packed{-1};      // a bundle, in place of the program's bundle
  // Among `collect`. It counts against output_cap, and up to `file_allowance` of it is not memory.
  std::string output_file;
  Bytes file_allowance{};
  bool fresh{};        // no fork of a waiting interpreter, which has taken its input for a file
  bool may_preload{};  // only for a run that fresh_if_near_the_limit() can repeat
};

// Throws if the run's wall time ran out while the daemon, which serves its pipes, stood still.
void require_no_stall(const StallWatch& stalls, const Limits& limits, const sandbox::Usage& usage);

// A program that runs. Dropping it kills it.
class Process {
 public:
  sandbox::PipedRun& pipes() { return pipes_; }
  // Waits for the end.
  Execution finish();
  // Begins another turn after a pause. finish() then judges that turn.
  void resume(int core, Micros wall_limit);

 private:
  friend class Executor;
  Process(const Program& program, Launch launch, sandbox::PipedRun pipes)
      : program_{&program}, launch_{std::move(launch)}, pipes_{std::move(pipes)} {}

  const Program* program_;
  Launch launch_;
  sandbox::PipedRun pipes_;
  std::unique_ptr<Uplink> uplink_;
  StallWatch stalls_;
};

// Calls `run` a second time after a TLE that may be the host's doing, and gives the faster.
template <class Run>
auto faster_of_doubtful(const Limits& limits, Run run) {
  auto first = run();
  if (first.verdict != Verdict::TLE || !deserves_second_run(limits, first.outcome.usage)) return first;
  auto second = run();
  const bool first_is_faster =
      second.verdict == Verdict::TLE && first.outcome.usage.cpu < second.outcome.usage.cpu;
  return std::move(first_is_faster ? first : second);
}

// A fork that shares its waiting interpreter's pages is charged only for those that it writes, whether or not
// it needs them. Where that could decide the verdict, a fresh start does. `run` is told whether to make one.
template <class Run>
Execution fresh_if_near_the_limit(const Limits& limits, Run run) {
  constexpr Bytes margin = mebibytes(12);
  Execution ran = run(false);
  const sandbox::Usage& usage = ran.outcome.usage;
  const bool is_clear =
      usage.shared_memory == Bytes{} ||
      usage.peak_memory.count + usage.shared_memory.count + margin.count <= limits.memory.count;
  if (is_clear) return ran;
  return run(true);
}

// Compiles and runs in the sandbox. Whatever it throws is the judge's failure, never the program's.
class Executor {
 public:
  Executor(sandbox::Pool& pool, CompileLimits limits) : pool_{pool}, limits_{limits} {}

  Compilation compile(const Build& build) const;
  Fd precompile(const Language& language, const Toolchain& toolchain, const sandbox::MemoryFile& header,
                const Words& options) const;

  // The program must outlive the process.
  Process start(const Program& program, Launch launch) const;
  // From start to end, with no input unless the launch has one.
  Execution run(const Program& program, Launch launch) const;

  std::string version_of(const Language& language, Sandboxes& sandboxes) const;

  bool alive() const { return pool_.alive(); }
  sandbox::Pool& pool() const { return pool_; }
  const CompileLimits& limits() const { return limits_; }
  Limits compile_limits() const { return {limits_.cpu, 3 * limits_.cpu, limits_.memory}; }

 private:
  sandbox::Pool& pool_;
  CompileLimits limits_;
};

}  // namespace judged
