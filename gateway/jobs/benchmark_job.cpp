// An `oj` job whose judgeMode is "benchmark": one sample of `judgectl eval`.
#include "gateway/jobs/job_kind.hpp"
#include "protocol/run_job.hpp"
#include "protocol/sample.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_benchmark_tests = 30'000;
constexpr std::size_t max_benchmark_test_bytes = 100U << 20U;

Job read_benchmark_job(const Fields& fields, TestBytes wanted) {
  const bool has_harness = fields.has("harness");
  Source source{.language = runtime_id(has_harness ? fields.required_choice("language", {"python"})
                                                   : read_name(fields, "language")),
                .code = std::string{fields.required_view("source", protocol::max_source_bytes)},
                .options = fields.texts("compilerOptions")};
  GivenTests given{.limits = limits_of(read_time_limit(fields, "timeLimitMs", 120'000),
                                       read_memory_limit(fields, "memoryLimitMb", 4096)),
                   .harness = fields.choice("harness", protocol::harnesses).value_or("")};
  if (const auto checker = fields.text("checker")) {
    given.checker = protocol::python_checker(*checker);
    if (fields.has("comparison")) fields.reject("comparison", "left out, as the checker decides");
  } else {
    given.comparison = fields.required_choice(
        "comparison",
        split(
            "tokens decimal_lines json line_sets wrapped_json close_tokens yes_no_tokens trimmed contains"));
  }
  for (const Fields& test : fields.required_sections("testcases", max_benchmark_tests))
    given.tests.push_back(read_test(test, max_benchmark_test_bytes, wanted));
  return protocol::sample_job(std::move(source), std::move(given));
}

std::vector<std::string> check_benchmark(const Fields& request) {
  read_benchmark_job(request, TestBytes::check);
  return {};
}

StoredResult run_benchmark(const Assignment& assignment) {
  const Job job = read_benchmark_job(assignment.request, TestBytes::copy);
  const auto& given = std::get<GivenTests>(job.work);
  const Result judged = protocol::run_job(assignment.daemon, job);
  const auto [verdict, detail, failed_test] =
      protocol::verdict_on_sample(judged, given.harness, [&](std::size_t index) {
        return protocol::TestText{given.tests.at(index).input, given.tests.at(index).answer};
      });
  if (verdict == Verdict::IE) throw protocol::Refusal{"internal", detail};
  return {.body = to_text({{"jobId", assignment.job.id},
                           {"verdict", verdict},
                           {"detail", detail},
                           {"failedTest", failed_test},
                           {"testcases", Json::array()},
                           {"compile", {{"verdict", Verdict::OK}}}}),
          .label = name_of(verdict)};
}

}  // namespace

const JobKind benchmark_kind{check_benchmark, run_benchmark, blank_oj_result};

}  // namespace judged::gateway
