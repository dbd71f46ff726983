#include "judged/graders/judge.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <system_error>

#include "base/log.hpp"
#include "judged/engine/toolchain_watch.hpp"
#include "judged/graders/functions/job.hpp"
#include "judged/graders/hidden_tests.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

std::string key_of_options(const Language& language, const Toolchain& toolchain, const Words& options) {
  return language.id + toolchain.stamp + " options\n" + join(options, "\n");
}

// What the test finds is remembered, so it must not be the toolchain's fault.
void with_toolchain_cleared(const Executor& executor, const Language& language,
                            const ToolchainPointer& toolchain, const std::function<void()>& test) {
  try {
    test();
  } catch (const FailedSelfTest&) {
    clear_of_blame(executor, language, toolchain);
    throw;
  }
}

Bytes highest_memory_limit(const Problem& problem) {
  Bytes highest = problem.rules.limits.memory;
  for (const Test& test : problem.tests) highest = std::max(highest, test.rules->limits.memory);
  return highest;
}

}  // namespace

void Judge::judge(Entry entry, ProgressListener on_progress, std::function<void(Result)> on_done) const {
  const auto start = entry.problem->evaluator ? functions::start_job : start_hidden_tests;
  start(*this, std::move(entry), std::move(on_progress), std::move(on_done));
}

Result Judge::blank_judgement(const Entry& entry) const {
  return {.total_score = entry.problem->total_score, .runtime_version = entry.language->version()};
}

void Judge::note_fingerprint(const Entry& entry, Result& judgement) const {
  if (entry.problem->statement_file.empty()) return;  // it is in no bank, so nothing is stored
  try {
    judgement.problem_hash = fingerprint(*entry.problem, *entry.language);
  } catch (const std::system_error&) {
    // The point whose file is missing will fail, by its number. With no hash the verdict counts as stale.
  }
}

Compilation Judge::compile(const Entry& entry, int core) const {
  const Language& language = *entry.language;
  const Words options = language.options_for(entry.problem->compiler_options);
  const ToolchainPointer toolchain = require_options(language, options, core);
  if (!entry.problem->harness.empty()) require_host(language, entry.problem->harness);
  if (!entry.check_syntax && !language.product) {
    return {std::make_shared<Program>(Program{.language = &language,
                                              .file = sandbox::MemoryFile::sealed(entry.source),
                                              .toolchain = toolchain,
                                              .secrecy = entry.secrecy})};
  }
  Compilation compiled = compiler_.compile({.language = &language,
                                            .source = entry.source,
                                            .options = options,
                                            .core = core,
                                            .toolchain = toolchain,
                                            .run_memory = highest_memory_limit(*entry.problem)});
  if (compiled.program && entry.secrecy != Secrecy::open)
    compiled.program = compiled.program->copy_for(entry.secrecy);
  return compiled;
}

ToolchainPointer Judge::require_options(const Language& language, const Words& options, int core) const {
  ToolchainPointer toolchain = working_toolchain(executor_, language);
  if (!language.on_request && options == language.options_for({})) return toolchain;
  proofs_.require(key_of_options(language, *toolchain, options), [&] {
    with_toolchain_cleared(executor_, language, toolchain,
                           [&] { self_test(executor_, language, toolchain, options, core); });
  });
  return toolchain;
}

bool Judge::options_failed(const Problem& problem, const Language& language) const {
  return proofs_.failed(
      key_of_options(language, *language.toolchain(), language.options_for(problem.compiler_options)));
}

void Judge::require_host(const Language& language, const std::string& host) const {
  const ToolchainPointer toolchain = working_toolchain(executor_, language);
  proofs_.require(language.id + toolchain->stamp + " host " + host, [&] {
    with_toolchain_cleared(executor_, language, toolchain,
                           [&] { self_test_host(executor_, language, toolchain, host); });
  });
}

Cast Judge::cast(const Problem& problem, std::shared_ptr<const Program> solution, int core) const {
  const auto compiled = [&](const std::optional<Referee>& referee) {
    return referee ? authors_.get(referee->program, core) : nullptr;
  };
  return {&executor_, &problem, std::move(solution), compiled(problem.checker), compiled(problem.interactor)};
}

void Judge::rest() const {
  if (scheduler_.load().running > 0) return rest_when_quiet_.postpone();
  executor_.pool().end_idle_slots();
  inputs_.files().shrink({});
  compiler_.programs().erase_if(&Compilation::is_outdated);
  authors_.compiled().erase_if(&Compilation::is_outdated);
  // A model submits what it has just tried, but only after some thought.
  compiler_.programs().shrink(mebibytes(16));
  authors_.compiled().shrink(mebibytes(24));
  ::malloc_trim(0);
}

std::optional<std::string> Judge::with_retries(const std::string& subject,
                                               const std::function<void()>& step) const {
  std::string failure;
  for (int attempt = 0; attempt <= config_.ie_retries; ++attempt) {
    try {
      step();
      rest_when_quiet_.postpone();
      return std::nullopt;
    } catch (const std::exception& error) {
      failure = error.what();
      if (!executor_.alive()) break;
      log::error(fmt::format("internal error, try {} of {}: {}: {}", attempt + 1, config_.ie_retries + 1,
                             subject, error.what()));
    }
  }
  return failure;
}

}  // namespace judged
