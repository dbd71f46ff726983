#include "judged/engine/executor.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/mman.h>

#include <algorithm>
#include <csignal>

#include "base/file.hpp"
#include "base/text.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

// The kernel answers an image that it cannot map with a bare SIGSEGV, so ask it the same question here.
bool host_can_map(Bytes size) {
  void* trial = ::mmap(nullptr, size.count + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return trial != MAP_FAILED && ::munmap(trial, size.count + 1) == 0;
}

bool speaks_of(const Language::RefusedAllocation& refusal, const Excerpt& errors) {
  // A runtime may dump every thread's stack after its first line.
  const std::string first_line = errors.head.substr(0, std::min(errors.head.find('\n'), Excerpt::end_bytes));
  for (const std::string& line : split(first_line + "\n" + errors.tail, "\n")) {
    const std::string plain{trim(line)};
    const auto matches = [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), plain.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(refusal.lines, matches)) return true;
  }
  return false;
}

bool speaks_of_refused_allocation(const Program& program, const sandbox::Outcome& outcome) {
  return std::ranges::any_of(program.language->refused_allocations,
                             [&](const auto& refusal) { return speaks_of(refusal, outcome.error); });
}

bool died_of_refused_allocation(const Program& program, const sandbox::Outcome& outcome) {
  const sandbox::Usage& usage = outcome.usage;
  if (usage.signal == SIGSEGV && !host_can_map(program.image_end)) return true;
  return std::ranges::any_of(program.language->refused_allocations, [&](const auto& refusal) {
    const bool same_exit = usage.signal != 0 ? signal_name(usage.signal) == refusal.signal
                                             : refusal.exit_code != 0 && usage.exit_code == refusal.exit_code;
    return same_exit && speaks_of(refusal, outcome.error);
  });
}

}  // namespace

void require_no_stall(const StallWatch& stalls, const Limits& limits, const sandbox::Usage& usage) {
  if (usage.ending != sandbox::Ending::wall_limit) return;
  if (const Micros stalled = stalls.stalled(); stalled > limits.wall / 10)
    throw std::runtime_error{fmt::format("judged stood still for {:.1f} s of the run", to_seconds(stalled))};
}

std::shared_ptr<const MemoryFile> bundle_of(const std::vector<File>& files, const MemoryFile* first) {
  if (files.empty() && first == nullptr) return nullptr;
  auto bundle = std::make_shared<MemoryFile>();
  if (first != nullptr) copy_all(first->reopen().get(), bundle->fd());
  for (const File& file : files) bundle->append_entry(file.path, MemoryFile::sealed(file.bytes).fd());
  bundle->seal();
  return bundle;
}

TestResult test_result_of(Execution ran) {
  const sandbox::Usage& usage = ran.outcome.usage;
  Exit exit;
  if (usage.ending == sandbox::Ending::forbidden_call) {
    exit.signal = "SIGSYS";
  } else if (usage.signal != 0) {
    exit.signal = signal_name(usage.signal);
  } else if (usage.ending == sandbox::Ending::by_itself) {
    exit.code = usage.exit_code;
  }
  return {.verdict = ran.verdict,
          .cpu = usage.cpu,
          .memory = usage.peak_memory,
          .detail = std::move(ran.detail),
          .wall = usage.wall,
          .exit = std::move(exit),
          .output = std::move(ran.outcome.output),
          .error = std::move(ran.outcome.error)};
}

std::shared_ptr<const Program> Program::copy_for(Secrecy its_secrecy, bool shares_file) const {
  const auto kind = language->executable ? MemoryFile::Kind::executable : MemoryFile::Kind::data;
  MemoryFile its_file = shares_file ? file.share() : MemoryFile::sealed_copy(file.fd(), kind);
  return std::make_shared<Program>(
      Program{language, std::move(its_file), image_end, bundle, toolchain, its_secrecy, preload, other_name});
}

Process Executor::start(const Program& program, Launch launch) const {
  const Language& language = *program.language;
  const Language::Phase& phase = launch.host.empty() ? language.run : language.hosts.at(launch.host);
  const bool forks = !launch.fresh && launch.arguments.empty() && program.other_name.empty() &&
                     phase.forks_within(launch.limits.memory);
  // A host has the standard modules that it needs.
  const bool preloads = forks && launch.may_preload && (launch.host.empty() || program.preload.has_packages);
  sandbox::RunSpec spec{.profile = program.toolchain->sandboxes->profile(
                            phase, program.secrecy, forks, preloads ? program.preload.modules : ""),
                        .argv = language.with_memory(phase.command, launch.limits.memory),
                        .lend = launch.lend,
                        .collect = launch.collect,
                        .bundle = launch.packed < 0 && program.bundle ? program.bundle->fd() : launch.packed,
                        .pack_all_but = launch.pack_all_but,
                        .limits = with_headroom(launch.limits),
                        .output_file = launch.output_file,
                        .file_allowance = launch.file_allowance,
                        .core = launch.core,
                        .more_to_come = launch.core >= 0,
                        .input = launch.input,
                        .output = launch.output};
  const std::string& name = program.other_name.empty() ? language.run_name : program.other_name;
  std::ranges::replace(spec.argv, language.run_name, name);
  spec.argv.insert(spec.argv.end(), launch.arguments.begin(), launch.arguments.end());
  const Fd file = program.file.reopen();
  (language.executable ? spec.executable : spec.place[name]) = file.get();
  sandbox::PipedRun pipes{
      pool_,
      std::move(spec),
      {launch.output_cap, launch.error_cap, launch.kept_output, launch.merge_errors, launch.is_abandoned}};
  Process process{program, std::move(launch), std::move(pipes)};
  if (!phase.uplink.empty())
    process.uplink_ = std::make_unique<Uplink>(phase.uplink, process.pipes_.run().take_tap());
  return process;
}

Execution Executor::run(const Program& program, Launch launch) const {
  return start(program, std::move(launch)).finish();
}

void Process::resume(int core, Micros wall_limit) {
  launch_.limits.wall = wall_limit;
  stalls_ = {};
  pipes_.run().resume(with_headroom(launch_.limits), core);
}

Execution Process::finish() {
  sandbox::Outcome outcome = pipes_.finish();
  if (uplink_) uplink_->check();
  if (const auto file = outcome.files.find(launch_.output_file); file != outcome.files.end())
    outcome.over_cap |= Bytes{file_size(file->second.get())} > launch_.output_cap;
  require_no_stall(stalls_, launch_.limits, outcome.usage);
  // A program can cause such gaps with what it prints, so they earn it no more than a second run.
  if (outcome.usage.ending == sandbox::Ending::wall_limit) outcome.usage.waited += outcome.unattended;
  const Evidence evidence{outcome.usage, outcome.over_cap, died_of_refused_allocation(*program_, outcome)};
  const Verdict verdict = classify(launch_.limits, evidence);
  std::string detail = explain(verdict, launch_.limits, evidence);
  if (verdict == Verdict::IE) throw std::runtime_error{detail};
  const Verdict if_wrong = speaks_of_refused_allocation(*program_, outcome) ? Verdict::MLE : Verdict::WA;
  return {verdict, if_wrong, std::move(detail), std::move(outcome)};
}

}  // namespace judged
