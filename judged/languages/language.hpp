#pragma once

#include <chrono>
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

  std::mutex looking;  // guards the next, and lets one thread at a time try the host's files
  std::chrono::steady_clock::time_point next_look;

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

    // A fork already holds the interpreter's memory when its limit is set, so a tiny limit needs a fresh
    // start.
    bool forks_within(Bytes memory) const { return !forks_at.empty() && memory >= mebibytes(16); }
  };
  // How the runtime dies when the kernel refuses it memory.
  struct RefusedAllocation {
    std::string signal;
    int exit_code{};
    std::string words;  // that start a line near the end of standard error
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
  std::string display;
  Words version_command;
  std::string source_name;
  Words extensions;
  bool on_request{};  // offered only where it is named, and self-tested at its first use
  std::map<std::string, Words> option_sets;
  std::map<std::string, ApiListing> apis;
  std::optional<Words> compiler_options;  // none if it takes none
  double time_factor{1};                  // multiplies a problem's time limits

  FileList run_files;
  std::optional<FileList> compile_files;  // without them the compiler runs in the program's sandbox
  std::shared_ptr<Installed> installed{std::make_shared<Installed>()};

  Phase compile;
  Words unchecked_compile;  // a command that only translates, for a source that is to be run unchecked
  std::optional<std::string> driver;   // compiled in the source's place, with the source on its input
  std::optional<std::string> product;  // what the compiler leaves; without one the source is run
  bool executable{};                   // whether that is executed, or run as the source would be
  Phase run;
  std::map<std::string, Phase> hosts;  // each runs in place of `run`, and calls the source
  RefusedAllocation refused_allocation;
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
  // Empty until the daemon has asked it.
  std::string version() const;

  // Itself, if none of the jobs' packages is installed.
  const Language& with_job_packages() const;
  // Until they have been tried, those that are installed.
  Words packages() const;

  Words linked_extensions() const { return executable ? extensions : Words{}; }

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

using Languages = std::map<std::string, Language>;

// A language whose default program is not installed is left out, with a warning.
Languages load_languages(const Config& config, std::vector<std::string>& warnings);

Runtime runtime_of(const Language& language);
std::vector<std::string> ids_of(const Languages& languages);
// By its extension. Null if none has that.
const Language* language_of_file(const Languages& languages, const std::filesystem::path& file);

}  // namespace judged
