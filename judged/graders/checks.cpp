#include "judged/graders/checks.hpp"

#include <poll.h>

#include <csignal>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "judged/graders/test_data.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

// The exit codes of runtimes/python3/lib/judged_checks/outcome.py.
constexpr int solution_ended_first = 3;
constexpr int cannot_check = 4;

// For a reference solution, which the limits of the test are not about.
constexpr Limits least_to_prepare = limits_of(std::chrono::seconds{120}, mebibytes(4096));

const Language::Phase& host_named(const CompiledProblem& compiled, const std::string& name) {
  return compiled.solution->language->hosts.at(name);
}

// A host that runs in the solution's runtime, and without its source.
Program host_for(const Program& solution, const MemoryFile& test) {
  std::string start(4096, '\0');
  start.resize(static_cast<std::size_t>(std::max(0L, ::pread(test.fd(), start.data(), start.size(), 0))));
  return {.language = solution.language,
          .file = MemoryFile::sealed(""),
          .toolchain = solution.toolchain,
          .secrecy = solution.secrecy,
          .preload =
              preload_for(start, solution.language->preloading, solution.toolchain->sandboxes->packages())};
}

Execution unfit_test(Execution ran, const std::string& what) {
  const std::string_view said = trim(ran.outcome.error.tail);
  ran.detail = what + (said.empty() ? ran.detail : std::string{tail(said, 500)});
  ran.verdict = Verdict::IE;
  return ran;
}

// The test as `host` rewrites it, or else how that failed.
std::variant<std::shared_ptr<const MemoryFile>, Execution> prepared(const CompiledProblem& compiled,
                                                                    const TestCase& test,
                                                                    const Worker& worker,
                                                                    const std::string& host) {
  const Program& solution = *compiled.solution;
  const Fd input = test.input.reopen();
  const std::string key = host + std::to_string(static_cast<int>(solution.secrecy)) +
                          solution.toolchain->stamp + sha256(read_all(test.input.reopen().get()));
  if (auto known = compiled.prepared->find(key)) return std::move(*known);
  // Only in an open run may the test be the submitter's own.
  const bool is_roomy = solution.secrecy != Secrecy::open && test.rules.limits.cpu < least_to_prepare.cpu;
  Limits limits = is_roomy ? least_to_prepare : test.rules.limits;
  limits.memory = std::max(limits.memory, test.rules.limits.memory);
  const Program preparer = host_for(solution, test.input);
  Process process = worker.executor.start(preparer, {.limits = limits,
                                                     .core = worker.core,
                                                     .input = input.get(),
                                                     .is_abandoned = worker.job_abandoned,
                                                     .host = host});
  const auto made = std::make_shared<const MemoryFile>(
      to_sealed_file([&](std::span<char> buffer) { return process.pipes().read(buffer); }));
  if (Execution ran = process.finish(); ran.verdict != Verdict::OK)
    return unfit_test(std::move(ran), "The test's reference solution failed. ");
  compiled.prepared->put(key, made, made->size());
  return made;
}

// The daemon keeps no end of the pipes, so each side learns by itself when the other has ended.
std::pair<Process, Process> start_both(const Program& solution, Launch solving, const Program& checks,
                                       Launch checking, const Executor& executor) {
  const sandbox::Pipe requests{0666};
  const sandbox::Pipe replies{0666};
  solving.input = requests.read_end.get();
  solving.output = replies.write_end.get();
  checking.lend = {{"judged.from", replies.read_end.get()}, {"judged.to", requests.write_end.get()}};
  Process checker = executor.start(checks, std::move(checking));
  return {executor.start(solution, std::move(solving)), std::move(checker)};
}

// Drains the streams of both meanwhile.
std::string output_at_end_of(sandbox::PipedRun& checks, sandbox::PipedRun& solution,
                             const std::function<bool()>& is_abandoned) {
  constexpr int look_milliseconds = 200;
  std::string output;
  std::array<char, 1 << 16> buffer;
  while (checks.output_fd() >= 0 || checks.error_fd() >= 0) {
    std::array<pollfd, 3> events{
        {{checks.output_fd(), POLLIN}, {checks.error_fd(), POLLIN}, {solution.error_fd(), POLLIN}}};
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), look_milliseconds)) < 0) throw_errno("poll");
    if (events[0].revents != 0 || events[1].revents != 0) output.append(buffer.data(), checks.pump(buffer));
    if (events[2].revents != 0) solution.pump(buffer);
    if (is_abandoned && is_abandoned()) checks.run().kill();
  }
  return output;
}

// The checks' words come last, where a reader looks for the reason.
void add_streams(sandbox::Outcome& outcome, const sandbox::Outcome& of_checks) {
  outcome.output = of_checks.output;
  const Excerpt& said = of_checks.error;
  if (!said.head.empty() && !outcome.error.tail.empty() && !outcome.error.tail.ends_with('\n'))
    outcome.error.append("\n");
  outcome.error.append(said.whole() ? said.head : said.tail);
}

Execution combined(Execution solved, const Execution& checked, bool ended_first) {
  add_streams(solved.outcome, checked.outcome);
  const sandbox::Usage& usage = solved.outcome.usage;
  if (usage.signal == SIGPROF) {
    solved.verdict = Verdict::TLE;
    solved.detail = "A call passed its CPU time limit.";
  } else if (ended_first && solved.verdict == Verdict::OK) {
    solved.detail = "The program exited before the checks had ended.";
    solved.verdict = solved.if_wrong;
  } else if (solved.verdict == Verdict::OK ||
             (!ended_first && usage.ending == sandbox::Ending::killed && solved.verdict == Verdict::RE)) {
    // A solution can keep the checks busy with what it returns, so their limits are its own too.
    solved.verdict = checked.verdict;
    solved.detail = checked.detail;
    solved.outcome.usage.ending = checked.outcome.usage.ending;
    solved.outcome.usage.signal = checked.outcome.usage.signal;
    solved.outcome.usage.exit_code = checked.outcome.usage.exit_code;
  }
  return solved;
}

}  // namespace

bool is_checked_apart(const CompiledProblem& compiled) {
  const std::string& harness = compiled.problem->harness;
  return !harness.empty() && !host_named(compiled, harness).checked_by.empty();
}

Execution run_checks(const CompiledProblem& compiled, const TestCase& test, const Worker& worker, bool fresh,
                     const std::function<void(const Reader&)>& read_output) {
  const std::string& harness = compiled.problem->harness;
  const std::string& checks_host = host_named(compiled, harness).checked_by;
  Fd input = test.input.reopen();
  if (const std::string& preparer = host_named(compiled, checks_host).prepared_by; !preparer.empty()) {
    auto made = prepared(compiled, test, worker, preparer);
    if (auto* failed = std::get_if<Execution>(&made)) return std::move(*failed);
    input = std::get<0>(made)->reopen();
  }
  const Launch solving{.limits = test.rules.limits,
                       .core = worker.core,
                       .is_abandoned = worker.job_abandoned,
                       .host = harness,
                       .fresh = fresh,
                       .may_preload = true};
  Launch checking{.limits = test.rules.limits,
                  .core = worker.core,
                  .input = input.get(),
                  .output_cap = mebibytes(1),
                  .host = checks_host,
                  .may_preload = true};
  // So that when both wait, the solution's time runs out first.
  checking.limits.wall += std::chrono::seconds{1};
  const Program checks = host_for(*compiled.solution, test.input);
  auto [solution, checker] = start_both(*compiled.solution, solving, checks, checking, worker.executor);

  const std::string output = output_at_end_of(checker.pipes(), solution.pipes(), worker.job_abandoned);
  Execution checked = checker.finish();
  const int code = checked.verdict == Verdict::RE ? checked.outcome.usage.exit_code : 0;
  if (code != solution_ended_first) solution.pipes().run().kill();
  Execution solved = solution.finish();
  if (code == cannot_check) return unfit_test(std::move(checked), "");
  read_output(reader_of(output));
  return combined(std::move(solved), checked, code == solution_ended_first);
}

}  // namespace judged
