#include "judged/doctor/doctor.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "judged/config/state_folder.hpp"
#include "judged/doctor/exposure.hpp"
#include "judged/doctor/storage.hpp"
#include "judged/engine/proof.hpp"
#include "judged/engine/sandbox_start.hpp"
#include "judged/engine/toolchain_watch.hpp"
#include "judged/host/cores.hpp"
#include "judged/languages/toolchain.hpp"
#include "judged/ledger/schema.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using Level = Finding::Level;

constexpr std::size_t problems_named = 20;

// Returns whether `check` passed. Errors carry their own remedy, which `fix` rounds off.
bool attempt(Findings& findings, const std::string& name, const std::string& fix,
             const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const std::exception& error) {
    findings.push_back({Level::error, name, replace_all(error.what(), "{command}", "judgectl doctor"), fix});
    return false;
  }
}

void examine_settings(const Config& config, Findings& findings) {
  const std::string file = config.file.empty() ? "the config" : config.file.string();
  for (const std::string& warning : config.warnings)
    findings.push_back({Level::warning, "config", warning, "Edit " + file + "."});
  if (config.warnings.empty())
    findings.push_back({Level::ok, "config", config.file.empty() ? "No file; the defaults apply." : file});
  if (config.user && config.user->uid != 0) {
    findings.push_back({Level::ok, "user", "The daemon runs as " + config.user->name + "."});
  } else if (config.socket.admin == 0) {
    findings.push_back({Level::warning, "user", "The daemon stays uid 0, though without capabilities.",
                        "Set `user` in " + file + " to a service user."});
  }
  if (!config.require_run_token) {
    findings.push_back(
        {Level::warning, "run tokens", "A model with a shell can invent a new RUN_ID for more attempts.",
         "Set constraints.require_run_token: true, and make runs with `judgectl run create`."});
  }
}

void examine_host(const Config& config, Findings& findings) {
  utsname system{};
  ::uname(&system);
  const int cores = usable_cores().physical;
  findings.push_back({Level::ok, "host",
                      fmt::format("Linux {}, cgroup {}, {} physical cores.", std::string{system.release},
                                  fs::exists("/sys/fs/cgroup/memory/tasks") ? "v1" : "v2", cores)});
  if (config.workers > cores) {
    findings.push_back({Level::warning, "workers",
                        "There are more workers than physical cores, so times will vary.",
                        fmt::format("Set judge.max_workers to {}.", cores)});
  }
  examine_wsl(config, system.release, findings);
}

void examine_isolation(const Config& config, const sandbox::Means& means, Findings& findings) {
  findings.push_back({Level::ok, "isolation", "The level is " + describe(means) + "."});
  if (means.isolation != sandbox::Isolation::landlock) return;
  findings.push_back({Level::warning, "isolation",
                      config.offers_run_test()
                          ? "All runs share the runtime's files, through which a submission can pass a "
                            "hidden test to run_test."
                          : "All runs share the runtime's files, so the tool run_test is refused.",
                      "Use the level `user` or `full` for a bank with secret tests."});
}

void examine_packages(const Language& language, const ToolchainPointer& toolchain, const Executor& executor,
                      Findings& findings) {
  if (language.run_files.packages.command.empty()) return;
  const std::string name = "packages " + language.id;
  const std::string fix =
      "Repair the package, or leave it out of the lists in languages." + language.id + ".";
  attempt(findings, name, fix, [&] {
    for (const auto& [package, fault] : self_test_packages(executor, language, toolchain))
      findings.push_back({Level::error, name, fmt::format("{} does not work: {}", package, fault), fix});
    const FoundPackages for_jobs = packages_for_jobs(executor, language);
    for (const auto& [package, fault] : for_jobs.left_out)
      findings.push_back(
          {Level::warning, name, fmt::format("{} is left out, as it fails: {}", package, fault), fix});
    const auto listed = [](const FoundPackages& found) {
      return found.offered.empty() ? "the standard library alone" : join(describe_offered(found));
    };
    findings.push_back({Level::ok, name,
                        fmt::format("The bank's problems get {}. Jobs and benchmarks get {}.",
                                    listed(toolchain->sandboxes->packages()), listed(for_jobs))});
  });
}

void examine_runtimes(const Languages& languages, const Executor& executor, Findings& findings) {
  for (const auto& entry : languages) {
    const Language& language = entry.second;
    const std::string name = "runtime " + language.id;
    attempt(findings, name, "Repair the toolchain, or languages." + language.id + " in the config.", [&] {
      if (!language.toolchain()) {
        if (language.version().empty()) throw std::runtime_error{"It does not tell its version."};
        return findings.push_back(
            {Level::ok, name, language.version() + " is installed, and is tested at its first use."});
      }
      const std::string known_version = language.has_started() ? language.version() : "";
      const ToolchainPointer toolchain =
          known_version.empty() ? language.toolchain() : working_toolchain(executor, language, true);
      const std::string version = executor.version_of(language, *toolchain->sandboxes);
      thorough_self_test(executor, language, toolchain);
      for (const std::string& warning : toolchain->sandboxes->warnings())
        findings.push_back({Level::warning, name, warning,
                            "Edit the runtime or the config; the manual's page on runtimes says how."});
      if (toolchain->outdated) {
        findings.push_back(
            {Level::warning, name,
             "Its files on the host have changed and do not work, so judged goes on with " + version + ".",
             "Repair the toolchain, or restart judged if only root can reach it."});
      } else if (!known_version.empty() && known_version != version) {
        findings.push_back(
            {Level::warning, name, "It has become " + version + ".", "Run `judgectl rejudge --stale`."});
      } else {
        findings.push_back({Level::ok, name, version + " works in the sandbox."});
      }
      examine_packages(language, toolchain, executor, findings);
    });
  }
}

void examine_bank(const Config& config, const Languages& languages, Findings& findings) {
  attempt(findings, "bank", "Repair " + config.bank.problems_file.string() + ", or name another bank.", [&] {
    const Bank bank{config.bank, languages};
    const auto& [all, working] = bank.contents();
    std::size_t doubtful = 0;
    for (const ProblemCheck* check : all) {
      const std::string name = "problem " + check->id;
      if (!check->fault.empty()) {
        findings.push_back({Level::error, name, check->fault, "Repair it, then run `judgectl reload`."});
      } else if (!check->warnings.empty() && doubtful++ < problems_named) {
        findings.push_back({Level::warning, name, join(check->warnings, "; "),
                            "Edit it, then run `judgectl reload`, which lists all such warnings."});
      }
    }
    if (all.empty()) {
      findings.push_back({Level::warning, "bank", "It has no problems.",
                          "Add some to " + config.bank.problems_file.string() + "."});
    } else {
      findings.push_back(
          {Level::ok, "bank", fmt::format("{} of {} problems work.", working.size(), all.size())});
    }
    examine_exposure(config, bank, findings);
  });
}

bool examine_ownership(const Config& config, Findings& findings) {
  return attempt(findings, "state", "Give it to the daemon's user.", [&] { require_writable_state(config); });
}

void examine_state(const Config& config, Findings& findings) {
  if (!examine_ownership(config, findings)) return;
  attempt(findings, "ledger", "Use the judged that wrote it, or restore it from a backup.", [&] {
    Database database{config.ledger_file()};
    if (known_version(database, config.ledger_file()) > 0)
      examine_stored_sources(config, {source_bytes_in(database)}, findings);
  });
}

}  // namespace

Findings examine_running(const Config& config, const Languages& languages, const Executor& executor) {
  Findings findings;
  examine_host(config, findings);
  examine_settings(config, findings);
  examine_isolation(config, executor.pool().means(), findings);
  examine_runtimes(languages, executor, findings);
  examine_bank(config, languages, findings);
  examine_ownership(config, findings);
  return findings;
}

Findings examine_alone(const Flags& flags) {
  Findings findings;
  Config config;
  Languages languages;
  if (!attempt(findings, "config", "Correct it; judged will not start until then.", [&] {
        config = load_config(flags);
        languages = load_languages(config, config.warnings);
      })) {
    return findings;
  }
  examine_host(config, findings);
  examine_disks(config, findings);
  examine_absent_ledger(config, findings);
  examine_rescued_ledgers(config, findings);
  examine_settings(config, findings);
  attempt(findings, "sandbox", "Change the host as the message says; judged will not start until then.", [&] {
    const auto pool = start_sandbox(config, languages);
    examine_isolation(config, pool->means(), findings);
    examine_runtimes(languages, Executor{*pool, config.compile}, findings);
  });
  if (std::error_code unreachable; fs::exists(config.ledger_file(), unreachable))
    examine_state(config, findings);
  examine_bank(config, languages, findings);
  return findings;
}

Json describe(const Findings& findings) {
  constexpr std::array levels{"ok", "warning", "error"};
  Json checks = Json::array();
  for (const auto& [level, name, message, fix] : findings) {
    checks.push_back(
        {{"name", name}, {"level", levels.at(static_cast<std::size_t>(level))}, {"message", message}});
    if (level != Level::ok) checks.back()["fix"] = fix;
  }
  return {{"ok", std::ranges::count(findings, Level::error, &Finding::level) == 0}, {"checks", checks}};
}

int print(const Findings& findings) {
  const Json described = describe(findings);
  std::puts(to_text(described).c_str());
  return described["ok"] == true ? 0 : 1;
}

}  // namespace judged
