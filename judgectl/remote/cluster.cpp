#include "judgectl/remote/cluster.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/outcome.hpp"
#include "judgectl/cli/page.hpp"
#include "packages/draft.hpp"
#include "protocol/limits.hpp"

namespace judged::ctl {
namespace {

std::string test_text(const packages::Content& content) {
  const auto* bytes = std::get_if<std::string>(&content);
  return bytes != nullptr ? *bytes : read_file(std::get<std::filesystem::path>(content));
}

std::string benchmark_job(const packages::Draft& draft, const std::string& python) {
  constexpr std::size_t max_job_bytes = 110U << 20U;
  const Json& entry = draft.entry;
  Json job{{"type", "oj"},
           {"judgeMode", "benchmark"},
           {"language", "python"},
           {"source", python},
           {"harness", entry.at("harness")},
           {"comparison", entry.at("checker")},
           {"timeLimitMs", entry.at("time_limit_cpu").get<double>() * 1000},
           {"memoryLimitMb", entry.at("memory_limit_kb").get<int>() / 1024}};
  for (const packages::TestFiles& test : draft.tests)
    job["testcases"].push_back(
        {{"input", test_text(test.input)}, {"expectedOutput", test_text(test.answer)}});
  std::string text = to_text(job);
  if (text.size() > max_job_bytes)
    throw Refusal{"too_large",
                  "The tests of " + draft.id +
                      " have more than a gateway's 110 MiB. Judge its samples without --gateway."};
  return text;
}

class GatewayJudge final : public SampleJudge {
 public:
  explicit GatewayJudge(GatewayClient gateway) : gateway_{std::move(gateway)} {}

  SampleVerdict judge(const std::shared_ptr<const packages::Draft>& draft,
                      const std::string& python) override {
    constexpr int all_tries = 3;
    if (python.size() > protocol::max_source_bytes) return {"CE", "the source is larger than 1 MiB"};
    const std::string job = benchmark_job(*draft, python);
    for (int tries = 1;; ++tries) {
      const Json result = gateway_.judge(job);
      if (result.at("verdict") != "SE") return {result.at("verdict"), field(result, "detail")};
      if (tries == all_tries) {
        throw Refusal{"machine_failure",
                      "The cluster could not judge a sample of " + draft->id + " (" +
                          field(result, "reason") +
                          "). Run `judgectl doctor` on its nodes, then this command again."};
      }
    }
  }

 private:
  GatewayClient gateway_;
};

}  // namespace

Outcome cluster_status(const GatewayClient& gateway) {
  const Json cluster = gateway.cluster();
  const Json& queue = cluster.at("queue");
  std::vector<Page::Row> rows;
  for (const Json& node : cluster.at("nodes")) {
    const std::string state = field(node, "state");
    rows.push_back({field(node, "name"),
                    {state, state == "up" ? Tone::good : Tone::doubtful},
                    field(node, "workers"),
                    field(node, "active"),
                    std::to_string(node.at("silentMs").get<std::int64_t>() / 1000) + " s ago"});
  }
  Page page;
  page.table({{"Node"}, {"State"}, {"Workers", true}, {"Jobs", true}, {"Seen", true}}, rows);
  page.gap();
  page.line({"Queue: ", field(queue, "waiting"), " waiting, ", field(queue, "active"), " active, ",
             counted(queue.at("callbacksOwed"), "callback"), " owed."});
  for (const Json& alert : cluster.value("alerts", Json::array()))
    page.line({{field(alert, "name") + ": ", Tone::bad}, field(alert, "message")});
  return {cluster, page.text()};
}

std::vector<std::unique_ptr<SampleJudge>> cluster_judges(const GatewayClient& gateway,
                                                         std::optional<std::size_t> jobs) {
  const Json cluster = gateway.cluster();
  std::size_t workers = 0;
  for (const Json& node : cluster.at("nodes")) {
    if (node.at("state") == "up") workers += node.at("workers").get<std::size_t>();
  }
  // For each worker, one more waits in the queue while a result is being polled for.
  std::vector<std::unique_ptr<SampleJudge>> judges(
      jobs.value_or(std::clamp<std::size_t>(2 * workers, 8, 512)));
  for (auto& judge : judges) judge = std::make_unique<GatewayJudge>(gateway);
  return judges;
}

}  // namespace judged::ctl
