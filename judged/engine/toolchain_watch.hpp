#pragma once

#include <functional>

#include "judged/engine/executor.hpp"
#include "judged/host/delayed_action.hpp"

// The host's toolchains can be upgraded or removed under a running daemon. That is never a program's fault.
namespace judged {

// Finds the files of each language that cannot wait for its first use. Call it before dropping privileges, as
// only root may reach some of them.
void survey_languages(Languages& languages, sandbox::Pool& pool);

// Learns the version of each of those, and runs its self-test unless that waits for its first use.
// Throws if one does not work.
void start_languages(Languages& languages, const Executor& executor);

// The one to use now. Every few seconds this looks for a change on the host, and takes it up if it works.
// Throws if neither the new files nor the old ones do.
ToolchainPointer working_toolchain(const Executor& executor, const Language& language, bool look_now = false);

// Those that a job would get now. If no job has used them, this tries them and keeps nothing in memory.
FoundPackages packages_for_jobs(const Executor& executor, const Language& language);

// A look walks thousands of files. While jobs keep coming, this takes each before it is due, so none waits.
class EarlyLooks {
 public:
  void note_use_of(const Language& language);

 private:
  void look();

  std::mutex mutex_;
  std::set<const Language*> used_;
  DelayedAction next_look_{std::chrono::seconds{4}, [this] { look(); }};
};

// Call it before a failure is blamed on a source or its options. Throws unless the toolchain is unchanged and
// passes the thorough self-test; another try then gets what the host has now.
void clear_of_blame(const Executor& executor, const Language& language, const ToolchainPointer& toolchain);

// Calls `compile`, and a second time with the host's new files if it fails and they have changed. Throws if
// the failure may be the toolchain's.
Compilation compile_without_blame(const Executor& executor, Build build,
                                  const std::function<Compilation(const Build&)>& compile);

}  // namespace judged
