#pragma once

#include "gateway/api/waiting.hpp"

// What Piston's API shares with the graders that it serves as languages.
namespace judged::gateway::piston {

// `compile` or `run` in a reply.
Json describe_stage(const TestResult& ran, const Limits& limits);

// A language of open-r1's package `codeforces`, which judges one test a call.
struct GraderLanguage {
  std::string name;
  Words aliases;
  std::string runs_as;  // one of Piston's own languages
  std::optional<Words> options;
};

inline constexpr const char* codeforces_version = "1.0.0";
const std::vector<GraderLanguage>& codeforces_languages();

// `job` is a plain run whose source has the test, the answer and the rest among its files. Throws BadValue
// or a protocol::Refusal.
LiveWork grade_for_codeforces(Job job, const GraderLanguage& language, const std::vector<Runtime>& runtimes,
                              const Maxima& maxima);

// Throws a Rejection if the machine failed.
Result run_or_reject(const RunJob& run_job, const Job& job);

}  // namespace judged::gateway::piston
