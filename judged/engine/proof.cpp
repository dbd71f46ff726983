#include "judged/engine/proof.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

[[noreturn]] void fail_self_test(const Build& build, const std::string& how) {
  throw FailedSelfTest{fmt::format(
      "the self-test of {} failed{}: {}", build.language->id,
      build.options.empty() ? "" : " with the compiler_options " + join(build.options, " "), trim(how))};
}

std::shared_ptr<const Program> compile_self_test(const Executor& executor, const Build& build) {
  const Compilation compiled = executor.compile(build);
  if (!compiled.program) fail_self_test(build, compiled.diagnostics);
  return compiled.program;
}

// That of most of its runs, so that a self-test costs no further copy of its files.
Secrecy usual_secrecy(const Language& language) {
  return language.without_job_packages != nullptr ? Secrecy::job : Secrecy::open;
}

void run_self_test(const Executor& executor, const Build& build) {
  const Language::SelfTest& test = build.language->self_test;
  const auto program = compile_self_test(executor, build)->copy_for(usual_secrecy(*build.language));
  const Fd input = MemoryFile::sealed(test.input).reopen();
  const Execution ran =
      executor.run(*program, {.limits = executor.compile_limits(), .core = build.core, .input = input.get()});
  if (ran.verdict != Verdict::OK) fail_self_test(build, ran.detail + " " + ran.outcome.error.head);
  if (ran.outcome.output.head != test.output)
    fail_self_test(build, "it printed " + in_quotes(ran.outcome.output.head));
}

Executor with_ample_limits(const Executor& executor) {
  const CompileLimits usual;
  const CompileLimits& set = executor.limits();
  return {executor.pool(), {6 * std::max(usual.cpu, set.cpu), std::max(usual.memory, set.memory)}};
}

bool works(const Language& language, const Words& options, const Executor& executor,
           const std::string& shortcut) {
  try {
    self_test(executor, language, language.toolchain(), options);
    return true;
  } catch (const std::exception& error) {
    log::warn(fmt::format("{} does without {}: {}", language.id, shortcut, error.what()));
    return false;
  }
}

}  // namespace

void self_test(const Executor& executor, const Language& language, const ToolchainPointer& toolchain,
               const Words& options, int core) {
  run_self_test(executor, {.language = &language,
                           .toolchain = toolchain,
                           .source = language.self_test.source,
                           .options = options,
                           .core = core});
}

void thorough_self_test(const Executor& executor, const Language& language,
                        const ToolchainPointer& toolchain) {
  const Language::SelfTest& test = language.self_test;
  run_self_test(with_ample_limits(executor),
                {.language = &language,
                 .toolchain = toolchain,
                 .source = test.thorough_source.empty() ? test.source : test.thorough_source,
                 .options = language.options_for({})});
}

void self_test_host(const Executor& executor, const Language& language, const ToolchainPointer& toolchain,
                    const std::string& host) {
  const Program empty{.language = &language,
                      .file = MemoryFile::sealed(""),
                      .toolchain = toolchain,
                      .secrecy = usual_secrecy(language)};
  const Execution ran =
      executor.run(empty, {.limits = executor.compile_limits(), .arguments = {"--check"}, .host = host});
  if (ran.verdict == Verdict::OK) return;
  throw FailedSelfTest{fmt::format("the host {} of {} does not start: {} {}", host, language.id, ran.detail,
                                   trim(ran.outcome.error.tail))};
}

PackageFaults self_test_packages(const Executor& executor, const Language& language,
                                 const ToolchainPointer& toolchain) {
  const Executor patient = with_ample_limits(executor);
  const Program finder{.language = &language,
                       .file = MemoryFile::sealed(language.run_files.packages.finder),
                       .toolchain = toolchain,
                       .secrecy = usual_secrecy(language)};
  PackageFaults faults;
  for (const auto& [name, version] : toolchain->sandboxes->packages().offered) {
    const Execution ran =
        patient.run(finder, {.limits = patient.compile_limits(), .arguments = {"check", name}});
    if (ran.verdict != Verdict::OK)
      faults[name] = fmt::format("{} {}", ran.detail, trim(tail(ran.outcome.error.tail, 600)));
  }
  return faults;
}

void prove_language(Language& language, const Executor& executor) {
  const Words options = language.options_for({});
  Language plain = language;
  plain.stop_forking();
  self_test(executor, plain, plain.toolchain(), options);
  if (const Language::SelfTest& test = language.self_test; !test.skim_options.empty()) {
    Words skimming = options;
    skimming.insert(skimming.end(), test.skim_options.begin(), test.skim_options.end());
    compile_self_test(with_ample_limits(executor),
                      {&language, language.toolchain(), test.thorough_source, skimming});
  }

  if (!language.run.forks_at.empty() && !works(language, options, executor, "a waiting interpreter"))
    language.stop_forking();
  if (language.for_jobs && language.run.forks_at.empty()) language.for_jobs->stop_forking();
  for (Words& linkers = language.linker_options; !linkers.empty(); linkers.erase(linkers.begin())) {
    Words with_linker = options;
    with_linker.push_back(linkers.front());
    if (works(language, with_linker, executor, linkers.front())) break;
  }
  log::info(fmt::format("{} is ready: {}", language.id, language.version()));
}

void Proofs::require(const std::string& key, const std::function<void()>& test) {
  std::unique_lock lock{mutex_};
  if (!faults_.contains(key)) {
    lock.unlock();
    std::string fault;
    try {
      test();
    } catch (const FailedSelfTest& error) {
      fault = error.what();
    }
    lock.lock();
    faults_.emplace(key, std::move(fault));
  }
  if (!faults_.at(key).empty()) throw FailedSelfTest{faults_.at(key)};
}

bool Proofs::failed(const std::string& key) const {
  const std::lock_guard lock{mutex_};
  const auto known = faults_.find(key);
  return known != faults_.end() && !known->second.empty();
}

}  // namespace judged
