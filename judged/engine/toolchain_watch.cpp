#include "judged/engine/toolchain_watch.hpp"

#include <fmt/core.h>

#include <future>

#include "base/fields.hpp"
#include "base/log.hpp"
#include "judged/engine/proof.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

constexpr std::chrono::seconds between_looks{10};

void for_each_at_once(Languages& languages, const std::function<void(Language&)>& step) {
  std::vector<std::future<void>> steps;
  for (auto& [id, language] : languages)
    steps.push_back(std::async(std::launch::async, step, std::ref(language)));
  for (auto& each : steps) each.get();
}

ToolchainPointer toolchain_in(const std::shared_ptr<Sandboxes>& sandboxes, const Executor& executor,
                              const Language& language) {
  auto toolchain = std::make_shared<Toolchain>();
  toolchain->sandboxes = sandboxes;
  toolchain->stamp = sandboxes->stamp();
  toolchain->version = executor.version_of(language, *sandboxes);
  return toolchain;
}

// Begins with the `surveyed` sandboxes if there are any. A package that fails takes a new survey without it.
ToolchainPointer with_working_packages(const Executor& executor, const Language& language,
                                       std::shared_ptr<Sandboxes> surveyed) {
  if (!surveyed) surveyed = std::make_shared<Sandboxes>(language, executor.pool());
  for (;;) {
    ToolchainPointer toolchain = toolchain_in(surveyed, executor, language);
    PackageFaults faults = self_test_packages(executor, language, toolchain);
    const PackageFaults& left_out = surveyed->packages().left_out;
    if (faults.empty()) {
      for (const auto& [name, fault] : left_out)
        log::warn(
            fmt::format("{} does not offer {}, which is installed but fails: {}", language.id, name, fault));
      return toolchain;
    }
    refuse_broken(language.run_files.packages, faults);
    faults.insert(left_out.begin(), left_out.end());
    try {
      surveyed->require_reachable();
    } catch (const std::system_error&) {
      for (const auto& [name, fault] : faults) {
        log::warn(fmt::format("{} fails in {}; list the others in languages.{}.job_packages: {}", name,
                              language.id, language.id, fault));
      }
      return toolchain;
    }
    surveyed = std::make_shared<Sandboxes>(language, executor.pool(), faults);
  }
}

ToolchainPointer fresh_toolchain(const Executor& executor, const Language& language) {
  ToolchainPointer fresh = with_working_packages(executor, language, nullptr);
  thorough_self_test(executor, language, fresh);
  fresh->proven = true;
  return fresh;
}

void start(const Executor& executor, const Language& language) {
  const ToolchainPointer surveyed = language.toolchain();
  const ToolchainPointer started =
      with_working_packages(executor, language, surveyed ? surveyed->sandboxes : nullptr);
  for (const std::string& warning : started->sandboxes->warnings()) log::warn(warning);
  if (const Words offered = describe_offered(started->sandboxes->packages()); !offered.empty()) {
    log::info(fmt::format("{} offers {}{}", language.id, join(offered),
                          language.without_job_packages != nullptr ? " to jobs" : ""));
  }
  language.installed->next_look = std::chrono::steady_clock::now() + between_looks;
  language.installed->replace(started);
}

void start_at_first_use(const Executor& executor, const Language& language) {
  if (language.has_started()) return;
  const std::lock_guard lock{language.installed->looking};
  if (language.has_started()) return;
  Installed& installed = *language.installed;
  // A start can take long, so the jobs that have waited for one do not each repeat it.
  if (!installed.fault_at_start.empty() && std::chrono::steady_clock::now() < installed.next_look)
    throw std::runtime_error{installed.fault_at_start};
  try {
    start(executor, language);
  } catch (const std::exception& error) {
    if (language.on_request) installed.fault_at_start = error.what();
    installed.next_look = std::chrono::steady_clock::now() + between_looks;
    throw;
  }
  if (language.on_request) log::info(fmt::format("{} has started: {}", language.id, language.version()));
}

bool config_names_job_packages(const Language& language) {
  return language.for_jobs && language.for_jobs->run_files.packages.optional.empty();
}

bool only_root_may_reach(const std::filesystem::path& program) {
  namespace fs = std::filesystem;
  for (fs::path folder : {fs::canonical(program), fs::canonical(program.parent_path())}) {
    for (; folder.has_relative_path(); folder = folder.parent_path()) {
      if ((fs::status(folder).permissions() & fs::perms::others_exec) == fs::perms::none) return true;
    }
  }
  return false;
}

bool can_wait_for_first_use(const Language& language) {
  return language.on_request && language.hosts.empty() && !language.for_jobs &&
         !only_root_may_reach(language.run_files.program);
}

std::string early_version_of(const Language& language, sandbox::Pool& pool) try {
  const Inquiry inquiry = wide_inquiry(language.compile_files.value_or(language.run_files),
                                       language.compile.environment, *language.compile.calls, pool);
  const std::string answer = inquiry.answer_of(language.version_command, "");
  return std::string{head(answer.substr(0, answer.find('\n')), 200)};
} catch (const std::exception& error) {
  log::warn(fmt::format("cannot ask the version of {}: {}", language.id, error.what()));
  return "";
}

void survey(const Language& language, sandbox::Pool& pool) {
  language.installed->replace(ToolchainPointer{new Toolchain{std::make_shared<Sandboxes>(language, pool)}});
}

// Call it with the lock for looking.
void take_up_change(const Executor& executor, const Language& language, std::string stamp) {
  try {
    language.toolchain()->sandboxes->require_reachable();
    language.installed->replace(fresh_toolchain(executor, language));
    log::info(fmt::format("the files of {} have changed on the host; it is now {}", language.id,
                          language.version()));
  } catch (const std::exception& error) {
    log::warn(fmt::format("the files of {} have changed on the host, and do not work: {}", language.id,
                          error.what()));
    const ToolchainPointer old = language.toolchain();
    language.installed->replace(
        ToolchainPointer{new Toolchain{old->sandboxes, std::move(stamp), old->version, true}});
  }
}

// Call it with the same lock.
void require_proof(const Executor& executor, const Language& language, const ToolchainPointer& toolchain,
                   bool anew = false) {
  try {
    if (anew || !toolchain->proven) thorough_self_test(executor, language, toolchain);
    toolchain->proven = true;
  } catch (const FailedSelfTest& error) {
    // Not as FailedSelfTest, which is remembered: the host may be repaired at any moment.
    language.installed->next_look = {};
    throw std::runtime_error{std::string{error.what()} + " Repair the toolchain."};
  }
}

// Returns false, having taken up the change, if the toolchain has changed. Throws if it does not work.
bool is_unchanged_and_sound(const Executor& executor, const Language& language,
                            const ToolchainPointer& toolchain) {
  std::string stamp = toolchain->sandboxes->stamp();
  const bool unchanged = stamp == toolchain->stamp;
  const std::lock_guard lock{language.installed->looking};
  if (unchanged) {
    require_proof(executor, language, toolchain);
  } else if (toolchain == language.toolchain()) {
    take_up_change(executor, language, std::move(stamp));
  }
  return unchanged;
}

// The linker sees the host's libraries at once, and what it links must run with copies of the same. Landlock
// has no copies, and its rules do not cover a file that has replaced another.
bool cannot_wait_for_a_look(const Language& language, const sandbox::Means& means) {
  const ToolchainPointer known = language.toolchain();
  return (language.executable || means.isolation == sandbox::Isolation::landlock) &&
         !known->stamp.starts_with(known->sandboxes->quick_stamp());
}

}  // namespace

void survey_languages(Languages& languages, sandbox::Pool& pool) {
  for_each_at_once(languages, [&](Language& language) {
    if (can_wait_for_first_use(language)) {
      language.installed->early_version =
          std::async(std::launch::deferred, early_version_of, std::cref(language), std::ref(pool));
      return;
    }
    try {
      survey(language, pool);
      if (config_names_job_packages(language) ||
          (&language.with_job_packages() != &language && only_root_may_reach(language.run_files.program)))
        survey(*language.for_jobs, pool);
    } catch (const BadValue& error) {
      throw BadValue{"runtime " + language.id + ": " + error.what()};
    }
  });
}

void start_languages(Languages& languages, const Executor& executor) {
  for_each_at_once(languages, [&](Language& language) {
    if (!language.toolchain()) return;
    start(executor, language);
    if (!language.on_request) prove_language(language, executor);
    if (config_names_job_packages(language)) start(executor, *language.for_jobs);
  });
}

ToolchainPointer working_toolchain(const Executor& executor, const Language& language, bool look_now) {
  start_at_first_use(executor, language);
  Installed& installed = *language.installed;
  const bool urgent = look_now || cannot_wait_for_a_look(language, executor.pool().means());
  // Unless it is urgent, the others go on with what there is while one worker looks.
  if (const auto lock = urgent ? std::unique_lock{installed.looking}
                               : std::unique_lock{installed.looking, std::try_to_lock};
      lock && (urgent || std::chrono::steady_clock::now() >= installed.next_look)) {
    const ToolchainPointer known = language.toolchain();
    std::string stamp = known->sandboxes->stamp();
    if (stamp != known->stamp || (known->outdated && !known->proven))
      take_up_change(executor, language, std::move(stamp));
    installed.next_look = std::chrono::steady_clock::now() + between_looks;
  }
  ToolchainPointer toolchain = language.toolchain();
  if (!toolchain->outdated || toolchain->proven) return toolchain;
  const std::lock_guard lock{installed.looking};
  toolchain = language.toolchain();
  require_proof(executor, language, toolchain);
  return toolchain;
}

FoundPackages packages_for_jobs(const Executor& executor, const Language& language) {
  const Language& for_jobs = language.with_job_packages();
  if (for_jobs.has_started()) return working_toolchain(executor, for_jobs, true)->sandboxes->packages();
  if (const ToolchainPointer surveyed = for_jobs.toolchain()) return surveyed->sandboxes->packages();
  return survey_files(for_jobs.run_files, for_jobs.run.environment, *for_jobs.run.calls, executor.pool())
      .packages;
}

void EarlyLooks::note_use_of(const Language& language) {
  const std::lock_guard lock{mutex_};
  used_.insert(&language);
  next_look_.schedule();
}

void EarlyLooks::look() {
  std::unique_lock lock{mutex_};
  const std::set<const Language*> used = std::exchange(used_, {});
  lock.unlock();
  for (const Language* language : used) {
    try {
      const auto started = std::chrono::steady_clock::now();
      const ToolchainPointer known = language->toolchain();
      // A change is left to the next job that looks, which can be told if the new files do not work.
      if (known->outdated || known->sandboxes->stamp() != known->stamp) continue;
      const std::lock_guard looking{language->installed->looking};
      auto& due = language->installed->next_look;
      if (due != std::chrono::steady_clock::time_point{}) due = std::max(due, started + between_looks);
    } catch (const std::exception& error) {
      log::warn(fmt::format("cannot look at the files of {}: {}", language->id, error.what()));
    }
  }
}

void clear_of_blame(const Executor& executor, const Language& language, const ToolchainPointer& toolchain) {
  if (!is_unchanged_and_sound(executor, language, toolchain))
    throw std::runtime_error{"the files of " + language.id + " changed on the host"};
}

Compilation compile_without_blame(const Executor& executor, Build build,
                                  const std::function<Compilation(const Build&)>& compile) {
  const Language& language = *build.language;
  Compilation compiled = compile(build);
  // Without files of its own, the compiler has run from a copy.
  if (compiled.program || !language.compile_files ||
      is_unchanged_and_sound(executor, language, build.toolchain))
    return compiled;
  build.toolchain = working_toolchain(executor, language);
  compiled = compile(build);
  // A mount may never stop changing, so this time it is enough that the self-test still passes.
  if (!compiled.program) {
    const std::lock_guard lock{language.installed->looking};
    require_proof(executor, language, build.toolchain, true);
  }
  return compiled;
}

}  // namespace judged
