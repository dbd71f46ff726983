#include "judged/graders/test_run.hpp"

#include "base/file.hpp"
#include "judged/graders/interaction.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

// Gives `read_output` as much of the program's output as it asks for.
Execution run_started_so(const Cast& cast, const TestCase& test, int core, bool fresh,
                         const std::function<void(const Reader&)>& read_output) {
  const Problem& problem = *cast.problem;
  const Fd standard_input =
      problem.input_file.empty() ? test.input.reopen() : MemoryFile::sealed("").reopen();
  Launch launch{.limits = test.rules.limits,
                .core = core,
                .input = standard_input.get(),
                .host = problem.harness,
                .output_file = problem.output_file,
                .fresh = fresh};
  launch.output_cap = std::max(launch.output_cap, Bytes{2 * test.answer_size.count});
  if (!problem.input_file.empty()) launch.lend[problem.input_file] = test.input.fd();
  if (problem.output_file.empty()) {
    Process process = cast.executor->start(*cast.solution, std::move(launch));
    read_output([&](std::span<char> buffer) { return process.pipes().read(buffer); });
    return process.finish();
  }
  launch.collect = {problem.output_file};
  launch.file_allowance = {launch.output_cap.count + mebibytes(1).count};
  Execution ran = cast.executor->run(*cast.solution, std::move(launch));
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

// A harness's fork shares the waiting interpreter's pages, and is not charged for them. Where they could
// decide the verdict, a fresh start does.
Execution run_program(const Cast& cast, const TestCase& test, int core,
                      const std::function<void(const Reader&)>& read_output) {
  constexpr Bytes more_than_is_shared = mebibytes(16);
  Execution ran = run_started_so(cast, test, core, false, read_output);
  const bool near_the_limit =
      ran.outcome.usage.peak_memory.count + more_than_is_shared.count > test.rules.limits.memory.count;
  if (cast.problem->harness.empty() || ran.verdict == Verdict::MLE || !near_the_limit) return ran;
  return run_started_so(cast, test, core, true, read_output);
}

TestRun run_and_check(const Cast& cast, const TestCase& test, int core, bool locate_difference) {
  const Comparison& comparison = test.rules.comparison;
  std::optional<MemoryFile> kept;
  std::optional<Mismatch> mismatch;
  Execution ran = run_program(cast, test, core, [&](const Reader& output) {
    if (cast.checker || locate_difference) {
      kept = to_sealed_file(output);
    } else {
      mismatch = compare(comparison, output, test.answer());
    }
  });
  const Verdict if_wrong = ran.if_wrong;
  TestRun result = result_of(std::move(ran));
  if (result.verdict != Verdict::OK) return result;
  if (cast.checker) {
    apply(ask_checker(cast, test, kept.value(), core), if_wrong, result);
    return result;
  }
  if (kept && (mismatch = compare(comparison, reader_of(kept->reopen().get()), test.answer()))) {
    result.difference = {locate(reader_of(kept->reopen().get()), mismatch->output_offset),
                         locate(test.answer(), mismatch->answer_offset)};
  }
  apply(mismatch ? Ruling{Verdict::WA} : Ruling{Verdict::AC, test.worth}, if_wrong, result);
  return result;
}

TestRun run_pass(const Cast& cast, const TestCase& test, int core, bool locate) {
  return faster_of_doubtful(test.rules.limits, [&] {
    return cast.interactor ? interact(cast, test, core) : run_and_check(cast, test, core, locate);
  });
}

}  // namespace

TestRun result_of(Execution ran) {
  return {.verdict = ran.verdict, .detail = std::move(ran.detail), .outcome = std::move(ran.outcome)};
}

void apply(Ruling ruling, Verdict if_wrong, TestRun& result) {
  result.verdict = ruling.verdict == Verdict::WA && ruling.score == 0 ? if_wrong : ruling.verdict;
  result.score = ruling.score;
  result.message = std::move(ruling.message);
  result.next_pass = std::move(ruling.next_pass);
}

Ruling ask_checker(const Cast& cast, const TestCase& test, const MemoryFile& output, int core) {
  const Referee& checker = cast.problem->checker.value();
  const RefereeLaunch prepared{checker, test, &output, core};
  return read_ruling(checker, test.worth, cast.executor->run(*cast.checker, prepared.launch));
}

TestRun run_test(const Cast& cast, const TestCase& test, int core, bool locate) {
  const Problem& problem = *cast.problem;
  TestRun result = run_pass(cast, test, core, locate);
  for (int pass = 2; result.next_pass; ++pass) {
    if (pass > (problem.interactor ? problem.interactor : problem.checker).value().passes) {
      apply({Verdict::IE, 0,
             "The problem's own judging program asked for more passes than the problem allows."},
            {}, result);
      break;
    }
    const NextPass next = std::move(*result.next_pass);
    if (!next.feedback) {
      apply({Verdict::IE, 0, "The problem's own judging program left too much for its next pass."}, {},
            result);
      break;
    }
    const MemoryFile input = MemoryFile::sealed_copy(next.input.get(), MemoryFile::Kind::data);
    const sandbox::Usage before = result.outcome.usage;
    result =
        run_pass(cast, {test.rules, input, test.answer, test.answer_size, test.worth, next.feedback.get()},
                 core, locate);
    sandbox::Usage& usage = result.outcome.usage;
    usage.cpu = std::max(usage.cpu, before.cpu);
    usage.peak_memory = std::max(usage.peak_memory, before.peak_memory);
  }
  return result;
}

TestRun run_alone(const Cast& cast, const MemoryFile& input, int core) {
  const TestCase test{cast.problem->rules, input};
  TestRun result = result_of(faster_of_doubtful(
      test.rules.limits, [&] { return run_program(cast, test, core, [](const Reader&) {}); }));
  if (result.verdict == Verdict::WA) result.verdict = Verdict::OK;
  return result;
}

}  // namespace judged
