#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "judgectl/benchmarks/evaluation.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/commands/commands.hpp"

namespace judged::ctl {
namespace {

std::set<std::size_t> chosen_ks(const Arguments& arguments) {
  std::set<std::size_t> ks;
  for (const std::string& word : split(arguments.find("--k").value_or("1,10,100"), ", "))
    ks.insert(static_cast<std::size_t>(number_in("--k", word, Digits::whole, 1, 1'000'000)));
  if (ks.empty()) throw UsageError{"--k takes whole numbers, such as 1,10."};
  return ks;
}

Printout summarise_eval(const TaskSet& tasks, const std::vector<Tally>& tallies, std::size_t resumed,
                        const std::set<std::size_t>& ks, bool ks_were_given) {
  Tally all;
  for (const Tally& tally : tallies) all = {all.samples + tally.samples, all.passed + tally.passed};
  const std::size_t fewest = std::ranges::min(tallies, {}, &Tally::samples).samples;
  Json estimates = Json::object();
  std::vector<Page::Row> rows;
  Words warnings;
  for (const std::size_t k : ks) {
    if (k <= fewest) {
      double sum = 0;
      for (const Tally& tally : tallies) sum += pass_at_k(tally, k);
      const double mean = sum / static_cast<double>(tallies.size());
      estimates[std::to_string(k)] = mean;
      rows.push_back({fmt::format("pass@{}", k), fmt::format("{:.2f}%", 100 * mean)});
    } else if (ks_were_given) {
      warnings.push_back(
          fmt::format("pass@{} is left out, as a task has only {}.", k, counted(fewest, "sample")));
    }
  }
  if (tallies.size() < tasks.size()) {
    warnings.push_back(fmt::format("The samples cover {} of the {} tasks, and pass@k is about those alone.",
                                   tallies.size(), tasks.size()));
  }
  Page page;
  page.line({fmt::format("{}: {} of {} passed, on {}.", tasks.name(), all.passed,
                         counted(all.samples, "sample"), counted(tallies.size(), "task"))});
  if (resumed > 0) page.line({"Kept ", counted(resumed, "earlier result"), "."});
  page.gap();
  page.table({{}, {"", true}}, rows);
  if (!warnings.empty()) page.gap();
  for (const std::string& warning : warnings) page.warning(warning);
  return {{{"benchmark", tasks.name()},
           {"total", all.samples},
           {"passed", all.passed},
           {"pass_at_k", estimates},
           {"tasks", tallies.size()},
           {"resumed", resumed},
           {"warnings", warnings}},
          page.text()};
}

Printout evaluate(const Arguments& arguments) {
  const std::set<std::size_t> ks = chosen_ks(arguments);
  const auto time_limit = arguments.number("--timeout", Digits::decimal, 0.01, 3600);
  const std::optional<std::size_t> jobs = arguments.number("--jobs", Digits::whole, 1, 512);

  const TaskSet tasks{arguments.at("PROBLEMS")};
  SampleReader samples{arguments.at("SAMPLES"), tasks};
  Evaluation evaluation{tasks, samples, time_limit};
  if (evaluation.total() == 0) throw Refusal{"bad_input", arguments.at("SAMPLES") + " holds no samples."};
  if (const auto path = arguments.find("--out")) evaluation.resume(*path);
  const std::size_t resumed = evaluation.done();
  if (resumed < evaluation.total()) {
    ProgressBar bar{"eval"};
    const auto show = [&] { bar.show(evaluation.done(), evaluation.total()); };
    show();
    const auto gateway = GatewayClient::from(arguments);
    evaluation.judge_rest(gateway ? cluster_judge(*gateway, jobs) : daemon_judge(arguments.socket(), jobs),
                          show);
  }
  return summarise_eval(tasks, evaluation.tallies(), resumed, ks, arguments.has("--k"));
}

}  // namespace

Command eval_command() {
  return {.name = "eval",
          .summary = "Judge a benchmark's samples in bulk, and estimate pass@k",
          .parameters = {{"PROBLEMS", "", "HumanEval, MBPP, LiveCodeBench or APPS, as it is published",
                          Occurs::once},
                         {"SAMPLES", "", "JSONL with a task_id and a completion or solution in each line",
                          Occurs::once},
                         {"--k", "K,K", "The k of pass@k (default: 1,10,100, as far as there are samples)"},
                         {"--out", "FILE", "Write each result to this JSONL file, and resume from it"},
                         {"--timeout", "SECONDS", "The CPU limit of each test (default: the benchmark's)"},
                         {"--jobs", "N", "Samples under way at once (default: judged's workers, plus 2)"},
                         {"--gateway", "URL", "Judge on the cluster behind this judge-gateway"},
                         GatewayClient::token_option()},
          .examples = {"eval HumanEval.jsonl.gz samples.jsonl --k 1,10 --out results.jsonl",
                       "eval APPS/test all_codes.json --json"},
          .run = evaluate};
}

}  // namespace judged::ctl
