#pragma once

#include "model/verdict.hpp"
#include "packages/draft.hpp"
#include "protocol/client.hpp"

namespace judged::ctl {

struct ExampleResult {
  std::string skip_reason;  // if it is set, the rest is not
  std::string language;
  Verdict verdict{};
  double score{};
  double slowest{};                 // the CPU seconds of its longest test
  std::map<Verdict, int> verdicts;  // how many tests had each
  std::string mismatch;             // why it does not fit its label; "" if it does
};

enum class Thoroughness { every_test, first_failure };

// Judges an example solution on what was uploaded, and holds the result against its label.
ExampleResult judge_example(protocol::Client& client, Json entry, const std::string& problem_id,
                            const packages::ExampleSolution& solution, Thoroughness thoroughness);

}  // namespace judged::ctl
