// An `oj` job whose judgeMode is "benchmark": one sample of `judgectl eval`.
#include "gateway/jobs/job_kind.hpp"
#include "protocol/run_job.hpp"
#include "protocol/sample.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_benchmark_tests = 30'000;
constexpr std::size_t max_benchmark_test_bytes = 100U << 20U;

Job read_benchmark_job(const Fields& fields, TestBytes wanted) {
  fields.required_choice("language", {"python"});
  std::string source{fields.required_view("source", protocol::max_source_bytes)};
  GivenTests given{
      .limits = limits_of(read_time_limit(fields, "timeLimitMs"), read_memory_limit(fields, "memoryLimitMb")),
      .comparison = fields.required_choice("comparison",
                                           {"tokens", "decimal_lines", "json", "line_sets", "wrapped_json"}),
      .harness = fields.required_choice("harness", {"asserts", "call", "script"})};
  for (const Fields& test : fields.required_sections("testcases", max_benchmark_tests))
    given.tests.push_back(read_test(test, max_benchmark_test_bytes, wanted));
  return protocol::sample_job(std::move(source), std::move(given));
}

std::vector<std::string> check_benchmark(const Fields& request) {
  read_benchmark_job(request, TestBytes::check);
  return {};
}

StoredResult run_benchmark(const Assignment& assignment) {
  const Result judged =
      protocol::run_job(assignment.daemon, read_benchmark_job(assignment.request, TestBytes::copy));
  const std::string detail = protocol::why_sample_failed(judged);
  if (judged.verdict == Verdict::IE) throw protocol::Refusal{"internal", detail};
  return {.body = to_text({{"jobId", assignment.job.id},
                           {"verdict", judged.verdict},
                           {"detail", detail},
                           {"testcases", Json::array()},
                           {"compile", {{"verdict", Verdict::OK}}}}),
          .label = name_of(judged.verdict)};
}

}  // namespace

const JobKind benchmark_kind{check_benchmark, run_benchmark, blank_oj_result};

}  // namespace judged::gateway
