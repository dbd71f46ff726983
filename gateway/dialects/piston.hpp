#pragma once

#include "gateway/api/waiting.hpp"

// What Piston's API shares with the graders that it serves as languages.
namespace judged::gateway::piston {

// `compile` or `run` in a reply.
Json describe_stage(const TestResult& ran, const Limits& limits);

// A language of one of open-r1's packages, which judge one test a call.
struct GraderLanguage {
  // `job` is a plain run whose source has the test, the answer and the rest among its files. Throws BadValue
  // or a protocol::Refusal.
  using Grade = LiveWork(Job job, const GraderLanguage&, const std::vector<Runtime>&, const Maxima&);

  std::string package;
  Grade* grade{};
  std::string name;
  Words aliases;
  std::string runs_as;  // one of Piston's own languages
  std::optional<Words> options;
};

inline constexpr const char* graders_version = "1.0.0";
std::vector<GraderLanguage> codeforces_languages();
GraderLanguage ioi_language();

// What a grader's script would have printed, and its exit code.
struct Ruling {
  int code{};
  std::string output;
  std::string remark;
};

Ruling ruling_on_failure(const TestResult& ran);
Ruling ruling_on_output(bool is_right);
// `rule` is not asked after CE.
std::string reply_of_grader(const std::string& language, const Result& result, const Limits& compile_limits,
                            const std::function<Ruling()>& rule);

std::optional<std::string> take_file(std::vector<File>& files, const std::string& path);

// Throws a Rejection if the machine failed.
Result run_or_reject(const RunJob& run_job, const Job& job);

}  // namespace judged::gateway::piston
