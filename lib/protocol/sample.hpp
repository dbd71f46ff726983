#pragma once

#include "base/text.hpp"
#include "model/codec.hpp"
#include "protocol/upload.hpp"

// A benchmark's sample, judged alike by judgectl and by a gateway.
namespace judged::protocol {

inline constexpr std::size_t kept_sample_output = 400;

inline Job sample_job(std::string python, GivenTests tests) {
  tests.stop_at_first_failure = true;
  tests.check_syntax = false;
  tests.kept_output = kept_sample_output;
  return {{.language = "python3", .code = std::move(python), .with_packages = true}, std::move(tests)};
}

// The same on tests that were uploaded.
inline Result judge_sample(Client& client, const Json& entry, std::string python) {
  return decode_result(judge_uploaded(client, entry, std::move(python),
                                      {{"lang", "python3"},
                                       {"packages", true},
                                       {"check_syntax", false},
                                       {"keep_output", kept_sample_output}}));
}

// For a person. Empty if it passed.
inline std::string why_sample_failed(const Result& result) {
  if (result.failure) return result.failure->message;
  for (std::size_t index = 0; index < result.tests.size(); ++index) {
    const TestResult& test = result.tests[index];
    if (test.verdict == Verdict::AC || test.verdict == Verdict::SKIPPED) continue;
    const Words errors = split(test.error.tail, "\r\n");
    const bool python_says_why =
        !errors.empty() && (test.verdict == Verdict::RE || test.output.head == "failed\n");
    const std::string judge_says = test.message.empty() ? name_of(test.verdict) : test.message;
    return "test " + std::to_string(index + 1) + ": " + (python_says_why ? errors.back() : judge_says);
  }
  return result.compile_output;
}

}  // namespace judged::protocol
