#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/excerpt.hpp"
#include "model/source.hpp"
#include "model/verdict.hpp"

namespace judged {

// How a program ended. One that was stopped at a limit may have no code and no signal.
struct Exit {
  std::optional<int> code;
  std::string signal;  // such as SIGSEGV
};

// Where a wrong output first differs from the answer.
struct Difference {
  std::uint64_t line{};
  std::uint64_t column{};
  std::string expected;
  std::string actual;
};

// Of one test, or of a plain run.
struct TestResult {
  Verdict verdict{Verdict::IE};
  Micros cpu{};
  Bytes memory{};
  double score{};

  // The rest is never stored, and never told of a hidden test.
  std::string detail;   // which limit or signal it was
  std::string message;  // the checker's. A client finds the detail here if the checker said nothing.
  Micros wall{};
  Exit exit;
  Excerpt output;  // a plain run's two streams are whole in their heads
  Excerpt error;
  std::optional<Difference> difference;
  std::string name;  // in the package that it came from
};

struct GroupScore {
  std::string name;
  double score{};
  double total_score{};
};

// What the evaluator of a function problem printed.
struct EvaluatorReport {
  struct Secret {
    std::string status;
    int hundredths{};
    std::string details;  // as Python wrote them, which a JSON parser may round or refuse
    std::string output;
    std::string error;
  };

  std::shared_ptr<const nlohmann::json> details;  // the part that a submitter may see
  std::optional<Secret> secret;                   // never stored; absent if the evaluator did not run
};

// Why a job has no verdict on its program. A program's own failure is a verdict.
struct Failure {
  enum class Blame { machine, author };

  Blame blame{};
  std::string message;
  std::string compile_output;  // of the author's program, if that is what failed
};

struct Result {
  Verdict verdict{Verdict::IE};
  double score{};
  double total_score{};
  std::vector<TestResult> tests;
  std::vector<GroupScore> groups;
  std::optional<EvaluatorReport> evaluator;
  std::shared_ptr<nlohmann::json> match;  // its record, which its players' own JSON fills
  std::string compile_output;
  std::shared_ptr<const TestResult>
      compilation;                 // how the solution's compiler ran; told only with a plain run
  std::vector<File> fetched;       // those of PlainRun::fetch that are regular files
  std::optional<Failure> failure;  // the verdict is then IE
  std::string runtime_version;
  std::string problem_hash;
  Micros judged_at{};  // since 1970; set by the ledger
};

}  // namespace judged
