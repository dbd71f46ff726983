#pragma once

#include "base/time.hpp"
#include "judged/engine/compiler.hpp"
#include "judged/engine/outgoing.hpp"
#include "judged/engine/proof.hpp"
#include "judged/engine/scheduler.hpp"
#include "judged/graders/author_programs.hpp"
#include "judged/graders/fingerprint.hpp"
#include "judged/graders/input_cache.hpp"
#include "judged/graders/test_run.hpp"
#include "judged/host/delayed_action.hpp"
#include "model/result.hpp"

namespace judged {

struct Entry {
  std::shared_ptr<const Problem> problem;
  const Language* language{};
  std::string source;
  Lane lane;
  Secrecy secrecy{Secrecy::bank};
  // For jobs that are not submissions.
  bool every_test{};
  bool check_syntax{true};
  std::size_t kept_output{};
  std::function<bool()> abandoned;
};

using ProgressListener = std::function<void(std::size_t done, std::size_t total)>;

// What every kind of job shares: the workers, the sandbox and the retries.
class Judge {
 public:
  Judge(const Config& config, const Executor& executor, Scheduler& scheduler)
      : config_{config},
        executor_{executor},
        scheduler_{scheduler},
        compiler_{executor, config},
        authors_{executor},
        inputs_{config.shortcuts.input_cache} {}

  // Compiles once and runs the hidden tests in parallel. The listeners are called from the workers;
  // `on_done` is not called if the daemon is going down, as the verdict would be untrue.
  void judge(Entry entry, ProgressListener on_progress, std::function<void(Result)> on_done) const;

  // Throws if the problem's compiler options do not work.
  Compilation compile(const Entry& entry, int core) const;
  bool options_failed(const Problem& problem, const Language& language) const;
  // Adds the problem's own programs. Throws if one does not compile.
  Cast cast(const Problem& problem, std::shared_ptr<const Program> solution, int core) const;
  // These throw unless a self-test passes, once for each toolchain.
  ToolchainPointer require_options(const Language& language, const Words& options, int core) const;
  void require_host(const Language& language, const std::string& host) const;

  std::string fingerprint(const Problem& problem, const Language& language) const {
    return fingerprints_.of(problem, language.options_for(problem.compiler_options));
  }

  Result blank_judgement(const Entry& entry) const;
  void note_fingerprint(const Entry& entry, Result& judgement) const;

  // Repeats `step` while it throws, as often as the config allows. Returns why it failed, if it did.
  std::optional<std::string> with_retries(const std::string& subject,
                                          const std::function<void()>& step) const;

  Micros started_at() const { return started_at_; }
  const Config& config() const { return config_; }
  const Executor& executor() const { return executor_; }
  Scheduler& scheduler() const { return scheduler_; }
  Compiler& compiler() const { return compiler_; }
  AuthorPrograms& authors() const { return authors_; }
  Outgoing& outgoing() const { return outgoing_; }
  InputCache& inputs() const { return inputs_; }

  // Gives back the memory that only work in progress needs.
  void rest() const;

 private:
  const Config& config_;
  const Executor& executor_;
  Scheduler& scheduler_;
  Micros started_at_{time_now()};
  mutable Fingerprints fingerprints_;
  mutable Proofs proofs_;
  mutable Compiler compiler_;
  mutable AuthorPrograms authors_;
  mutable InputCache inputs_;
  mutable Outgoing outgoing_;
  mutable DelayedAction rest_when_quiet_{std::chrono::seconds{10}, [this] { rest(); }};
};

}  // namespace judged
