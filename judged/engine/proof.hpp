#pragma once

#include <functional>
#include <mutex>

#include "judged/engine/executor.hpp"

// Self-tests, which show that a failure is a program's own.
namespace judged {

struct FailedSelfTest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// These throw FailedSelfTest. The first is quick, and shows that these options work.
void self_test(const Executor& executor, const Language& language, const ToolchainPointer& toolchain,
               const Words& options, int core = -1);
// With all that real programs use, and limits that the config cannot lower.
void thorough_self_test(const Executor& executor, const Language& language,
                        const ToolchainPointer& toolchain);
// Whether the host can be loaded.
void self_test_host(const Executor& executor, const Language& language, const ToolchainPointer& toolchain,
                    const std::string& host);
// Tries each offered package in a run's own sandbox, and gives those that fail.
PackageFaults self_test_packages(const Executor& executor, const Language& language,
                                 const ToolchainPointer& toolchain);

// Runs the language's self-test; throws if it fails. Then tries its shortcuts, and takes away, with a
// warning, those that do not work on this host.
void prove_language(Language& language, const Executor& executor);

// Self-tests that wait until a problem needs them, such as that of its compiler options. Thread-safe.
class Proofs {
 public:
  // Runs it the first time. Throws if it has failed, as no verdict would then be true.
  void require(const std::string& key, const std::function<void()>& test);
  bool failed(const std::string& key) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> faults_;  // empty if it passed
};

}  // namespace judged
