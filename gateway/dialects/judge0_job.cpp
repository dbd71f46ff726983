// Has the daemon run a submission, and puts its result in Judge0's words.
#include "gateway/dialects/judge0_job.hpp"

#include <algorithm>

#include "gateway/dialects/judge0_codec.hpp"
#include "gateway/dialects/outcomes.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "model/signal.hpp"
#include "protocol/run_job.hpp"

namespace judged::gateway::judge0 {
namespace {

constexpr int exit_code_after_sigkill = 128 + SIGKILL;

std::string_view without_trailing_space(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\n\v\f\r") + 1);
}

// The rule of the checker `lines`, which a plain run does not apply.
bool have_same_lines(std::string_view output, std::string_view answer) {
  while (!output.empty() || !answer.empty()) {
    if (without_trailing_space(take_line(output)) != without_trailing_space(take_line(answer))) return false;
  }
  return true;
}

Outcome killed_by(int signal) {
  static const std::map<int, Status> statuses{{SIGSEGV, Status::sigsegv},
                                              {SIGXFSZ, Status::sigxfsz},
                                              {SIGFPE, Status::sigfpe},
                                              {SIGABRT, Status::sigabrt}};
  return {.status = statuses.contains(signal) ? statuses.at(signal) : Status::other_runtime_error,
          .message = "Caught fatal signal " + std::to_string(signal),
          .run = Measurements{.exit_signal = signal}};
}

Outcome exited_with(int code, std::string message) {
  return {.status = Status::nonzero_exit_code,
          .message = std::move(message),
          .run = Measurements{.exit_code = code}};
}

// Its status, message and exit.
Outcome ending_of(const TestResult& run, const Limits& limits, const Submission::Text& expected_output) {
  switch (run.verdict) {
    case Verdict::OK: {
      const bool is_right = !expected_output || have_same_lines(run.output.head, *expected_output);
      return {is_right ? Status::accepted : Status::wrong_answer};
    }
    case Verdict::TLE:
      return {Status::time_limit_exceeded, time_limit_message(run, limits)};
    case Verdict::MLE:
      return exited_with(exit_code_after_sigkill, "Memory limit exceeded");
    case Verdict::OLE:
      return killed_by(SIGXFSZ);
    case Verdict::RE:
      if (const int code = run.exit.code.value_or(0); code != 0)
        return exited_with(code, "Exited with error status " + std::to_string(code));
      // One that was stopped at a forbidden call has neither a code nor a signal.
      return killed_by(run.exit.signal.empty() ? SIGSYS : signal_number(run.exit.signal));
    default:
      throw std::runtime_error{"A run ended as " + name_of(run.verdict) + ". " + run.message};
  }
}

Outcome outcome_of(Result result, const Limits& limits, const Submission::Text& expected_output) {
  if (result.verdict == Verdict::CE) {
    const bool timed_out = result.compilation && result.compilation->verdict == Verdict::TLE;
    return {.status = Status::compilation_error,
            .compile_output = timed_out ? "Compilation time limit exceeded." : result.compile_output};
  }
  TestResult& run = result.tests.at(0);
  Outcome outcome = ending_of(run, limits, expected_output);
  outcome.compile_output = std::move(result.compile_output);
  outcome.output = std::move(run.output.head);
  outcome.errors = std::move(run.error.head);
  const Measurements exit = outcome.run.value_or(Measurements{});
  outcome.run = {run.cpu, run.wall, run.memory, exit.exit_code, exit.exit_signal};
  return outcome;
}

StoredResult run_submission(const Assignment& assignment) {
  Submission submission = decode_record(assignment.request);
  const Submission::Text expected_output = std::exchange(submission.expected_output, {});
  const double most_runs = submission.numbers.number_of_runs;
  const Job job = job_of(std::move(submission));
  Outcome outcome;
  Verdict verdict{};
  Micros all_time{};
  Bytes all_memory;
  unsigned runs = 0;
  do {
    Result result = protocol::run_job(assignment.daemon, job);
    if (result.failure) throw protocol::Refusal{"internal", result.failure->message};
    verdict = result.verdict;
    outcome = outcome_of(std::move(result), std::get<PlainRun>(job.work).limits, expected_output);
    if (!outcome.run) break;
    ++runs;
    outcome.run->time = (all_time += outcome.run->time) / runs;
    outcome.run->memory = {(all_memory.count += outcome.run->memory.count) / runs};
  } while (outcome.status == Status::accepted && runs < most_runs);
  if (verdict == Verdict::OK) verdict = outcome.status == Status::accepted ? Verdict::AC : Verdict::WA;
  return {.body = to_text(finished_record(assignment.request, outcome)), .label = name_of(verdict)};
}

Json failed_record(const StoredJob& /*job*/, const Fields& record, const std::string& reason) {
  return finished_record(record, {Status::internal_error, reason});
}

}  // namespace

Job job_of(Submission submission) {
  const Numbers& numbers = submission.numbers;
  const auto size = [](double count) { return kibibytes(static_cast<std::uint64_t>(count)); };
  Source source{.language = submission.language.runtime,
                .code = std::move(submission.source_code).value_or(""),
                .options = submission.language.options,
                .links_files = false,
                .with_packages = true};
  if (submission.additional_files)
    source.files = unzip(*submission.additional_files, submission.language.source_file);
  for (std::string& option : split_command_line(submission.compiler_options.value_or(""))) {
    if (!source.options) source.options.emplace();
    // Judge0 links dynamically, which a sanitizer needs. The runtime's -static is only for speed.
    if (option.starts_with("-fsanitize=")) std::erase(*source.options, "-static");
    source.options->push_back(std::move(option));
  }
  PlainRun run{
      .input = std::move(submission.input).value_or(""),
      .arguments = split_command_line(submission.command_line_arguments.value_or("")),
      .limits = {std::max<Micros>(from_seconds(numbers.cpu_time_limit), std::chrono::milliseconds{1}),
                 from_seconds(numbers.wall_time_limit), size(numbers.memory_limit)},
      .max_output = size(numbers.max_file_size),
      .merge_errors = submission.redirect_stderr_to_stdout};
  return {std::move(source), std::move(run)};
}

}  // namespace judged::gateway::judge0

namespace judged::gateway {

const JobKind judge0_kind{.run = judge0::run_submission, .failed_result = judge0::failed_record};

}  // namespace judged::gateway
