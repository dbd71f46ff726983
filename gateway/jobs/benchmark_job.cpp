#include "gateway/jobs/benchmark_job.hpp"

#include "protocol/limits.hpp"
#include "protocol/sample.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_benchmark_tests = 30'000;
constexpr std::size_t max_benchmark_test_bytes = 100U << 20U;

struct BenchmarkRequest {
  std::string_view source;
  std::vector<std::pair<std::string_view, std::string_view>> tests;
  Json problem;
};

// The entry is built here, since a caller's own could ask for an evaluator with a network or the LLM key.
BenchmarkRequest read_benchmark_request(const RequestFields& fields) {
  fields.choice("language", {"python"});
  const double seconds = static_cast<double>(fields.milliseconds("timeLimitMs")) / 1000;
  BenchmarkRequest sample{
      .source = fields.text("source", protocol::max_source_bytes),
      .problem = {{"harness", fields.choice("harness", {"asserts", "call", "script"})},
                  {"checker", fields.choice("comparison", {"tokens", "decimal_lines", "json", "line_sets",
                                                           "wrapped_json"})},
                  {"languages", Json::array({"python3"})},
                  {"stop_at_first_failure", true},
                  {"time_limit_cpu", seconds},
                  {"time_limit_wall", 2 * seconds + 1},
                  {"memory_limit_kb", fields.megabytes("memoryLimitMb") * 1024}}};
  for (const RequestFields& test : fields.sections("testcases", max_benchmark_tests))
    sample.tests.emplace_back(test.text("input", max_benchmark_test_bytes),
                              test.text("expectedOutput", max_benchmark_test_bytes));
  return sample;
}

}  // namespace

bool is_benchmark_job(const RequestFields& request) { return request.value("judgeMode") == "benchmark"; }

void check_benchmark_job(const RequestFields& request) { read_benchmark_request(request); }

Json judge_benchmark_job(const Assignment& assignment) {
  const BenchmarkRequest sample = read_benchmark_request(assignment.request);
  protocol::Upload files{assignment.daemon};
  for (std::size_t index = 0; index < sample.tests.size(); ++index) {
    files.add_bytes(std::to_string(index + 1) + ".in", sample.tests[index].first);
    files.add_bytes(std::to_string(index + 1) + ".ans", sample.tests[index].second);
  }
  files.flush();
  const Result judged = protocol::judge_sample(assignment.daemon, sample.problem, std::string{sample.source});
  const std::string detail = protocol::why_sample_failed(judged);
  if (judged.verdict == Verdict::IE) throw protocol::Refusal{"internal", detail};
  return {{"verdict", judged.verdict},
          {"detail", detail},
          {"testcases", Json::array()},
          {"compile", {{"verdict", "OK"}}}};
}

}  // namespace judged::gateway
