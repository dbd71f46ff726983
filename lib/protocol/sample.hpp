#pragma once

#include <functional>

#include "model/codec.hpp"
#include "protocol/upload.hpp"

// A benchmark's sample, judged alike by judgectl and by a gateway.
namespace judged::protocol {

// The hosts of Python that a benchmark's tests may be written for.
inline const Words harnesses{"asserts", "evalplus", "call", "script", "program"};

Job sample_job(Source source, GivenTests tests);
// The same on tests that were uploaded.
Result judge_sample(Client& client, const Json& entry, Source source);

// By testlib's convention.
GivenChecker python_checker(std::string code);

struct SampleVerdict {
  Verdict verdict{};          // IE is the fault of a machine or of the task
  std::string detail;         // why it failed, for a person
  std::size_t failed_test{};  // from 1; 0 if no test failed
};

struct TestText {
  std::string_view input;
  std::string_view answer;
};

SampleVerdict verdict_on_sample(const Result& result, const std::string& harness,
                                const std::function<TestText(std::size_t index)>& test_at);

}  // namespace judged::protocol
