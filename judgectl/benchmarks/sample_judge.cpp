#include "judgectl/benchmarks/sample_judge.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "judgectl/benchmarks/benchmark.hpp"
#include "judgectl/remote/patient_client.hpp"
#include "packages/upload.hpp"
#include "protocol/run_job.hpp"

namespace judged::ctl {
namespace {

// A benchmark's tests are always in memory.
const std::string& text_of(const packages::Content& content) { return std::get<std::string>(content); }

std::optional<std::string> checker_of(const packages::Draft& draft) {
  const auto found = draft.files.find(python_checker_path);
  return found == draft.files.end() ? std::nullopt : std::optional{text_of(found->second)};
}

// Nothing for tests that use files, or that are so large that it is quicker to upload them once for all of a
// task's samples.
std::optional<GivenTests> tests_to_send_along(const packages::Draft& draft) {
  constexpr std::size_t most_bytes = 1U << 20U;
  constexpr std::size_t most_tests = 1000;
  std::size_t bytes = 0;
  for (const auto& [input, answer] : draft.tests) bytes += text_of(input).size() + text_of(answer).size();
  if (bytes >= most_bytes || draft.tests.size() > most_tests || draft.entry.contains("io_mode"))
    return std::nullopt;
  Fields entry{draft.entry};
  GivenTests given{.limits = read_limits(entry, default_limits),
                   .harness = entry.text("harness").value_or("")};
  if (auto checker = checker_of(draft)) {
    given.checker = protocol::python_checker(std::move(*checker));
  } else {
    given.comparison = entry.required_text("checker");
  }
  for (const auto& [input, answer] : draft.tests) given.tests.push_back({text_of(input), text_of(answer)});
  return given;
}

std::string gateway_job(const packages::Draft& draft, const Source& source) {
  constexpr std::size_t max_job_bytes = 110U << 20U;
  const Json& entry = draft.entry;
  if (entry.contains("io_mode"))
    throw Refusal{
        "bad_input",
        draft.id + " uses files, which a gateway's jobs cannot. Judge its samples without --gateway."};
  Json job{{"type", "oj"},
           {"judgeMode", "benchmark"},
           {"language", source.language == "python3" ? "python" : source.language},
           {"source", source.code},
           {"timeLimitMs", entry.at("time_limit_cpu").get<double>() * 1000},
           {"memoryLimitMb", entry.at("memory_limit_kb").get<int>() / 1024}};
  if (entry.contains("harness")) job["harness"] = entry.at("harness");
  if (source.options) job["compilerOptions"] = *source.options;
  const auto checker = checker_of(draft);
  job[checker ? "checker" : "comparison"] = checker ? Json(*checker) : entry.at("checker");
  for (const auto& [input, answer] : draft.tests)
    job["testcases"].push_back({{"input", text_of(input)}, {"expectedOutput", text_of(answer)}});
  std::string text = to_text(job);
  if (text.size() > max_job_bytes)
    throw Refusal{"too_large",
                  "The tests of " + draft.id +
                      " have more than a gateway's 110 MiB. Judge its samples without --gateway."};
  return text;
}

}  // namespace

SampleVerdict SampleJudge::judge(const SharedDraft& draft, const Source& source) const {
  constexpr int all_tries = 3;
  if (source.code.size() > protocol::max_source_bytes)
    return {Verdict::CE, "the source is larger than 1 MiB"};
  for (int tries = 1;; ++tries) {
    SampleVerdict judged = attempt(draft, source);
    // The first line, as later ones quote the source.
    if (std::string_view lines = judged.detail;
        source.language == "java" && source.options && judged.verdict == Verdict::CE &&
        take_line(lines).ends_with(": error: package org.javatuples does not exist"))
      throw Refusal{"machine_failure",
                    "MultiPL-E's Java needs javatuples. Install libjavatuples-java where judged runs."};
    if (judged.verdict != Verdict::IE) return judged;
    if (tries == all_tries) {
      throw Refusal{"machine_failure",
                    "A sample of " + draft->id + " could not be judged (" + judged.detail +
                        "). Run `judgectl doctor` where judged runs, then this command again."};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{200} * tries);
  }
}

SampleJudge daemon_judge(const std::string& socket, std::optional<std::size_t> at_once) {
  auto attempt = [daemon = PatientClient{socket}, uploaded = std::weak_ptr<const packages::Draft>{}](
                     const SampleJudge::SharedDraft& draft, const Source& source) mutable {
    const Result result = daemon.retrying([&](protocol::Client& client, bool is_new) {
      if (auto tests = tests_to_send_along(*draft))
        return protocol::run_job(client, protocol::sample_job(source, std::move(*tests)));
      if (is_new || uploaded.lock() != draft) packages::upload(client, *draft);
      uploaded = draft;
      return protocol::judge_sample(client, draft->entry, source);
    });
    return protocol::verdict_on_sample(result, field(draft->entry, "harness"), [&](std::size_t index) {
      return protocol::TestText{text_of(draft->tests.at(index).input),
                                text_of(draft->tests.at(index).answer)};
    });
  };
  return {attempt, at_once ? *at_once : PatientClient{socket}.useful_connections()};
}

SampleJudge cluster_judge(const GatewayClient& gateway, std::optional<std::size_t> at_once) {
  const Json cluster = gateway.cluster();
  std::size_t workers = 0;
  for (const Json& node : cluster.at("nodes")) {
    if (node.at("state") == "up") workers += node.at("workers").get<std::size_t>();
  }
  const auto attempt = [gateway](const SampleJudge::SharedDraft& draft, const Source& source) {
    const Json result = gateway.judge(gateway_job(*draft, source));
    // The gateway's word for IE.
    if (result.at("verdict") == "SE") return SampleVerdict{Verdict::IE, field(result, "reason")};
    return SampleVerdict{result.at("verdict").get<Verdict>(), field(result, "detail"),
                         result.value("failedTest", std::size_t{})};
  };
  // For each worker, one more waits in the queue while a result is being polled for.
  return {attempt, at_once.value_or(std::clamp<std::size_t>(2 * workers, 8, 512))};
}

}  // namespace judged::ctl
