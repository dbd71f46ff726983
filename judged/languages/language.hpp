#pragma once

#include <chrono>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "judged/config/config.hpp"
#include "judged/languages/file_list.hpp"
#include "judged/languages/preloading.hpp"
#include "model/runtime.hpp"

namespace judged {

class CallRules;
struct Toolchain;
using ToolchainPointer = std::shared_ptr<const Toolchain>;

// The part of a language that changes with the host. engine/toolchain_watch.hpp keeps it.
class Installed {
 public:
  ToolchainPointer toolchain() const {
    const std::lock_guard lock{mutex_};
    return toolchain_;
  }
  void replace(ToolchainPointer toolchain) {
    const std::lock_guard lock{mutex_};
    toolchain_ = std::move(toolchain);
  }

  std::mutex looking;  // guards the next two, and lets one thread at a time try the host's files
  std::chrono::steady_clock::time_point next_look;
  std::string fault_at_start;
  // Of a language that starts at its first use. It is asked when somebody first wants it.
  std::shared_future<std::string> early_version;

 private:
  mutable std::mutex mutex_;
  ToolchainPointer toolchain_;
};

// A runtime's YAML file, with the config applied. docs/runtimes.md describes the fields.
struct Language {
  struct Phase {
    std::string name;  // phases of one name use the same sandboxes
    Words command;
    Words environment;
    std::shared_ptr<const CallRules> calls;
    std::string forks_at;  // the script at which its interpreter can wait, if it can
    std::string uplink;    // the passt program, if it has a network
    // Of a host: the one that holds its test, in a sandbox of its own, and the one that rewrites a test for
    // it.
    std::string checked_by;
    std::string prepared_by;
    Words prepare;  // run once by the compiler; what it leaves is shown in `runtime_folder`

    // A fork already holds the interpreter's memory when its limit is set, so a tiny limit needs a fresh
    // start.
    bool forks_within(Bytes memory) const { return !forks_at.empty() && memory >= mebibytes(16); }
  };
  // How the runtime dies when the kernel refuses it memory.
  struct RefusedAllocation {
    std::string signal;
    int exit_code{};
    Words lines;  // glob patterns, of which one matches a line near either end of standard error
  };
  struct Precompile {
    Words command;
    std::set<std::string> headers;
  };
  struct SelfTest {
    std::string source, input, output;
    std::string thorough_source;  // takes too long for every start, where it is only skimmed
    Words skim_options;
  };

  std::string id;
  Words aliases;
  std::string display;
  Words version_command;
  std::string source_name;
  Words extensions;
  bool on_request{};         // offered only where it is named, and started at its first use
  bool for_solutions{true};  // else only for plain runs and for a problem's own programs
  std::map<std::string, Words> option_sets;
  std::map<std::string, ApiListing> apis;
  std::optional<Words> compiler_options;  // none if it takes none
  bool takes_problem_options{};           // a problem's compiler_options, which name no language
  double time_factor{1};                  // multiplies a problem's time limits

  FileList run_files;
  std::optional<FileList> compile_files;  // without them the compiler runs in the program's sandbox
  std::shared_ptr<Installed> installed{std::make_shared<Installed>()};

  Phase compile;
  Words unchecked_compile;  // a command that only translates, for a source that is to be run unchecked
  std::optional<std::string> driver;   // compiled in the source's place, with the source on its input
  std::optional<std::string> product;  // what the compiler leaves; without one the source is run
  bool executable{};                   // whether that is executed
  std::string run_name;                // else the name that it, or the source, has in a run
  Words linked_extensions;             // of the further files that the compiler is given
  double compile_time_factor{1};
  Bytes reserved_memory{};  // what the runtime needs besides its heap
  Phase run;
  std::map<std::string, Phase> hosts;  // each runs in place of `run`, and calls the source
  std::vector<RefusedAllocation> refused_allocations;
  SelfTest self_test;

  // Shortcuts; each is empty if the language, the config or the host has none.
  Precompile precompile;
  Words linker_options;  // each chooses a linker; the first is used
  Preloading preloading;

  // The same language with the jobs' packages, which has files and a toolchain of its own. Unless the config
  // names those packages, it has no toolchain until a job uses it.
  std::shared_ptr<Language> for_jobs;
  const Language* without_job_packages{};  // in that one, the way back

  ToolchainPointer toolchain() const { return installed->toolchain(); }
  // Whether the compiler is given a further file of this name.
  bool links(const std::filesystem::path& file) const;
  bool has_started() const;
  // Empty if it does not answer.
  std::string version() const;
  // Fills in {memory_mb} and {heap_mb}.
  Words with_memory(Words command, Bytes memory) const;

  // Itself, if none of the jobs' packages is installed.
  const Language& with_job_packages() const;
  // Until they have been tried, those that are installed.
  Words packages() const;

  void stop_forking() {
    compile.forks_at = run.forks_at = "";
    for (auto& [name, host] : hosts) host.forks_at = "";
  }

  Words options_for(const std::optional<Words>& problem_options) const {
    return compiler_options ? problem_options.value_or(*compiler_options) : Words{};
  }
};

// Where a compiled program finds the shared libraries that travel with it, in its working folder.
inline constexpr std::string_view own_libraries_folder = ".lib";

// Where a sandbox has the files that its runtime writes out or prepares.
inline constexpr std::string_view runtime_folder = "/runtime/";

using Languages = std::map<std::string, Language>;

// A language whose default program is not installed is left out, with a warning.
Languages load_languages(const Config& config, std::vector<std::string>& warnings);

Runtime runtime_of(const Language& language);
std::vector<std::string> ids_of(const Languages& languages);
// By its id or an alias, in any case. Null if none has that.
const Language* language_named(const Languages& languages, std::string_view name);
// By its extension. Null if none has that.
const Language* language_of_file(const Languages& languages, const std::filesystem::path& file);

}  // namespace judged
