#include "judged/languages/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace judged {
namespace {

constexpr std::string_view share_pages = "JUDGED_SHARE_PAGES=1";

Survey survey_for(const FileList& list, const Language::Phase& phase, sandbox::Pool& pool,
                  const PackageFaults& known_faults = {}) {
  return survey_files(list, phase.environment, *phase.calls, pool, known_faults);
}

}  // namespace

Sandboxes::Sandboxes(const Language& language, sandbox::Pool& pool, const PackageFaults& known_faults)
    : language_{language},
      means_{pool.means()},
      run_{language.run_files, survey_for(language.run_files, language.run, pool, known_faults), pool} {
  const Language::Phase& compiling = language.compile;
  if (!language.compile_files) return;
  Roots& compilers =
      compile_.emplace(*language.compile_files, survey_for(*language.compile_files, compiling, pool), pool);
  const auto ask_compiler = [&] {
    return Inquiry{pool, profile_in(compilers.view(), compiling.environment, *compiling.calls, means_)};
  };
  for (const auto& [roots, phase] : {std::pair{&compilers, &compiling}, std::pair{&run_, &language.run}}) {
    if (phase->prepare.empty()) continue;
    std::map<std::filesystem::path, std::string> prepared;
    for (auto& [name, bytes] : ask_compiler().files_left_by(phase->prepare))
      prepared[std::string{runtime_folder} + name] = std::move(bytes);
    roots->add_files(std::move(prepared));
  }
  if (language.executable) inquiry_.emplace(ask_compiler());
}

std::shared_ptr<const sandbox::Profile> Sandboxes::profile(const Language::Phase& phase,
                                                           std::optional<Secrecy> secrecy, bool forking,
                                                           const std::string& preload) {
  // Outside the lock, as making a copy takes a while.
  auto root = compile_ && phase.name == "compile" ? compile_->view()
              : secrecy                           ? run_.copy_for(*secrecy)
                                                  : run_.view();
  const std::lock_guard lock{mutex_};
  std::shared_ptr<const sandbox::Profile>& known = profiles_[{phase.name, secrecy, forking, preload}];
  if (known) return known;
  sandbox::Profile profile = profile_in(std::move(root), phase.environment, *phase.calls, means_);
  profile.network = !phase.uplink.empty();
  if (forking) profile.interpreter = {phase.command, phase.forks_at};
  if (!preload.empty()) {
    profile.environment.push_back("JUDGED_PRELOAD=" + preload);
    if (std::ranges::count(profile.environment, share_pages) == 0)
      profile.environment.emplace_back(share_pages);
  }
  return known = std::make_shared<sandbox::Profile>(std::move(profile));
}

std::map<std::string, Fd> Sandboxes::missing_libraries(int executable) {
  std::map<std::string, Fd> missing;
  if (!inquiry_ || !compile_) return missing;
  const auto runs = run_.copy_for(Secrecy::open);
  // The program may have had a say in these paths, so they reach only what its compiler could read.
  for (const std::filesystem::path& library : inquiry_->libraries_for(executable)) {
    if (runs->open(library)) continue;
    if (Fd file = compile_->view()->open(library)) missing[library.filename()] = std::move(file);
  }
  return missing;
}

std::string Sandboxes::quick_stamp() const {
  return fmt::format("{:016x}", run_.stamp_of_named() + (compile_ ? compile_->stamp_of_named() : 0));
}

std::string Sandboxes::stamp() const {
  const std::string quick = quick_stamp();
  return fmt::format("{}{:016x}", quick,
                     run_.stamp_of_contents() + (compile_ ? compile_->stamp_of_contents() : 0));
}

void Sandboxes::require_reachable() const {
  run_.require_reachable();
  if (compile_) compile_->require_reachable();
}

Words Sandboxes::warnings() const {
  Words warnings;
  if (language_.run.calls->unknown_calls_end_the_run())
    warnings.push_back("A harmless system call can end a run of " + language_.id +
                       ", as its rules have no `otherwise`.");
  if (const auto host = language_.hosts.find("asserts");
      host != language_.hosts.end() && host->second.checked_by.empty())
    warnings.push_back("A solution can cheat the checks of HumanEval and MBPP, as the host `asserts` of " +
                       language_.id + " has no `checked_by`. Copy the runtimes folder of this version.");
  for (const auto& [path, obstacle] : run_.survey().uncopyable) {
    if (obstacle == Survey::Obstacle::device || obstacle == Survey::Obstacle::live) continue;
    warnings.push_back(fmt::format(
        "{} shares {} with the host, as it {}. Through it a submission can pass a hidden test "
        "out, and programs "
        "have no file locks or Unix sockets.",
        language_.id, path.string(),
        obstacle == Survey::Obstacle::too_large ? "is larger than sandbox.largest_copy_mb"
                                                : "holds more than plain files and open folders"));
  }
  return warnings;
}

}  // namespace judged
