#include "judged/graders/test_run.hpp"

#include "base/file.hpp"
#include "judged/graders/checks.hpp"
#include "judged/graders/communication.hpp"
#include "judged/graders/interaction.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

// Gives `read_output` as much of the program's output as it asks for.
Execution run_solution_once(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
                            bool fresh, const std::function<void(const Reader&)>& read_output) {
  const Problem& problem = *compiled.problem;
  const Fd standard_input =
      problem.input_file.empty() ? test.input.reopen() : MemoryFile::sealed("").reopen();
  Launch launch{.limits = test.rules.limits,
                .core = worker.core,
                .input = standard_input.get(),
                .is_abandoned = worker.job_abandoned,
                .host = problem.harness,
                .output_file = problem.output_file,
                .fresh = fresh,
                .may_preload = true};
  launch.output_cap = std::max(launch.output_cap, Bytes{2 * test.answer_size.count});
  if (!problem.input_file.empty()) launch.lend[problem.input_file] = test.input.fd();
  if (problem.output_file.empty()) {
    Process process = worker.executor.start(*compiled.solution, std::move(launch));
    read_output([&](std::span<char> buffer) { return process.pipes().read(buffer); });
    return process.finish();
  }
  launch.collect = {problem.output_file};
  launch.file_allowance = {launch.output_cap.count + mebibytes(1).count};
  Execution ran = worker.executor.run(*compiled.solution, std::move(launch));
  const auto file = ran.outcome.files.find(problem.output_file);
  if (ran.verdict != Verdict::OK) return ran;
  if (file == ran.outcome.files.end()) {
    ran.verdict = Verdict::WA;
    ran.detail = "The program wrote no file named " + problem.output_file + ".";
    return ran;
  }
  ran.outcome.output = {};
  const Reader noted = [&](std::span<char> buffer) {
    const std::size_t count = read_some(file->second.get(), buffer);
    ran.outcome.output.append({buffer.data(), count});
    return count;
  };
  read_output(noted);
  for (std::array<char, 1 << 16> rest; noted(rest) > 0;) continue;
  return ran;
}

Execution run_solution(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
                       const std::function<void(const Reader&)>& read_output) {
  return fresh_if_near_the_limit(test.rules.limits, [&](bool fresh) {
    if (is_checked_apart(compiled)) return run_checks(compiled, test, worker, fresh, read_output);
    return run_solution_once(compiled, test, worker, fresh, read_output);
  });
}

std::optional<Difference> difference_of(const MemoryFile& output, const TestCase& test) {
  const auto mismatch = compare(test.rules.comparison, reader_of(output.reopen().get()), test.answer());
  if (!mismatch) return std::nullopt;
  Place actual = locate(reader_of(output.reopen().get()), mismatch->output_offset);
  return Difference{actual.line, actual.column, locate(test.answer(), mismatch->answer_offset).excerpt,
                    std::move(actual.excerpt)};
}

Pass run_and_check(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
                   Checking checking) {
  const Comparison& comparison = test.rules.comparison;
  std::optional<MemoryFile> kept;
  std::optional<Mismatch> mismatch;
  Pass pass{run_solution(compiled, test, worker, [&](const Reader& output) {
    if (checking == Checking::none) return;
    if (compiled.checker || checking != Checking::verdict) {
      kept = to_sealed_file(output);
    } else {
      mismatch = compare(comparison, output, test.answer());
    }
  })};
  if (checking == Checking::none && pass.verdict == Verdict::WA)
    pass.verdict = Verdict::OK;  // it wrote no file
  if (pass.verdict == Verdict::IE) pass.message = pass.detail;
  if (checking == Checking::none && pass.verdict == Verdict::IE)
    pass.verdict = Verdict::RE;  // the checks are its author's own
  if (pass.verdict != Verdict::OK || checking == Checking::none) return pass;
  if (compiled.checker) {
    pass.apply(ask_checker(compiled, test, kept.value(), worker));
    if (checking == Checking::explained && pass.verdict != Verdict::AC)
      pass.difference = difference_of(kept.value(), test);
    return pass;
  }
  if (kept) pass.difference = difference_of(*kept, test);
  pass.apply(mismatch || pass.difference ? Ruling{Verdict::WA} : Ruling{Verdict::AC, test.worth});
  return pass;
}

Pass run_pass(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
              Checking checking) {
  return faster_of_doubtful(test.rules.limits, [&] {
    const std::optional<Referee>& interactor = compiled.problem->interactor;
    if (!interactor) return run_and_check(compiled, test, worker, checking);
    return (interactor->convention == Referee::Convention::cms ? communicate : interact)(compiled, test,
                                                                                         worker);
  });
}

// Gives the last, with the most time and memory that any took.
Pass run_passes(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
                Checking checking) {
  const Problem& problem = *compiled.problem;
  Pass pass = run_pass(compiled, test, worker, checking);
  for (int number = 2; pass.next_pass; ++number) {
    const NextPass next = std::move(*pass.next_pass);
    const bool one_too_many =
        number > (problem.interactor ? problem.interactor : problem.checker).value().passes;
    if (one_too_many || !next.feedback) {
      pass.apply({Verdict::IE, 0,
                  one_too_many
                      ? "The problem's own judging program asked for more passes than the problem allows."
                      : "The problem's own judging program left too much for its next pass."});
      break;
    }
    const MemoryFile input = MemoryFile::sealed_copy(next.input.get(), MemoryFile::Kind::data);
    const sandbox::Usage before = pass.outcome.usage;
    pass = run_pass(compiled,
                    {test.rules, input, test.answer, test.answer_size, test.worth, next.feedback.get()},
                    worker, checking);
    sandbox::Usage& usage = pass.outcome.usage;
    usage.cpu = std::max(usage.cpu, before.cpu);
    usage.peak_memory = std::max(usage.peak_memory, before.peak_memory);
  }
  return pass;
}

}  // namespace

void Pass::apply(Ruling ruling) {
  verdict = ruling.verdict == Verdict::WA && ruling.score == 0 ? if_wrong : ruling.verdict;
  score = ruling.score;
  message = std::move(ruling.message);
  next_pass = std::move(ruling.next_pass);
}

Ruling ask_checker(const CompiledProblem& compiled, const TestCase& test, const MemoryFile& output,
                   const Worker& worker) {
  const Referee& checker = compiled.problem->checker.value();
  const RefereeLaunch prepared{checker, test, &output, worker.core};
  return read_ruling(checker, test.worth, worker.executor.run(*compiled.checker, prepared.launch));
}

TestResult run_test(const CompiledProblem& compiled, const TestCase& test, const Worker& worker,
                    Checking checking) {
  if (checking == Checking::own_answer) {
    Ruling ruling = compiled.checker ? ask_checker(compiled, test, to_sealed_file(test.answer()), worker)
                                     : Ruling{Verdict::AC, test.worth};
    // A checker that fails on an answer has rejected it.
    return {.verdict = ruling.verdict == Verdict::IE ? Verdict::WA : ruling.verdict,
            .score = ruling.score,
            .message = std::move(ruling.message)};
  }
  Pass pass = run_passes(compiled, test, worker, checking);
  TestResult result = test_result_of(std::move(static_cast<Execution&>(pass)));
  result.score = pass.score;
  result.message = std::move(pass.message);
  result.difference = std::move(pass.difference);
  return result;
}

}  // namespace judged
