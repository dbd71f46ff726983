#pragma once

#include <algorithm>

#include "model/result.hpp"
#include "model/signal.hpp"

// What the compatible APIs all ask of a plain run's result, and of its limits.
namespace judged::gateway {

// How the compiler ran. After CE it has always failed, and its errors say why.
inline TestResult compiler_run(const Result& result) {
  TestResult ran = result.compilation ? *result.compilation : TestResult{.verdict = Verdict::OK, .exit = {0}};
  if (result.verdict != Verdict::CE || ran.exit.code.value_or(0) != 0) return ran;
  ran.error.head = result.compile_output;
  if (ran.verdict == Verdict::OK) {
    ran.verdict = Verdict::RE;
    ran.exit = {1};
  }
  return ran;
}

// Its exit code, or minus its signal. One that passed a limit and did not fail by itself counts as killed.
inline int return_code_of(const TestResult& ran) {
  if (!ran.exit.signal.empty()) return -signal_number(ran.exit.signal);
  const int code = ran.exit.code.value_or(0);
  return code != 0 || ran.verdict == Verdict::OK ? code : -SIGKILL;
}

// Its standard error, and then a line if the sandbox stopped it for a cause that it could not know.
inline std::string errors_with_cause(const TestResult& ran) {
  std::string errors = ran.error.head;
  if (ran.verdict != Verdict::MLE && ran.verdict != Verdict::OLE && ran.exit.signal != "SIGSYS")
    return errors;
  if (!errors.empty() && !errors.ends_with('\n')) errors += '\n';
  return errors + ran.message + "\n";
}

// Judge0 and Piston use the same words.
inline std::string time_limit_message(const TestResult& ran, const Limits& limits) {
  return ran.cpu < limits.cpu ? "Time limit exceeded (wall clock)" : "Time limit exceeded";
}

inline Micros time_within(double seconds, Micros most) {
  return from_seconds(std::clamp(seconds, 0.001, to_seconds(most)));
}

inline Bytes memory_within(double bytes, Bytes most) {
  return {static_cast<std::uint64_t>(
      std::clamp(bytes, static_cast<double>(mebibytes(1).count), static_cast<double>(most.count)))};
}

// "./a//b" becomes "a/b". What would leave the folder stays, to be refused.
inline std::string tidy_path(const std::string& path) {
  Words parts = split(path, "/");
  std::erase(parts, ".");
  return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

}  // namespace judged::gateway
