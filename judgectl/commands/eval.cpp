#include <algorithm>
#include <set>

#include "judgectl/benchmarks/eval_summary.hpp"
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

std::optional<std::string> chosen_date(const Arguments& arguments, const std::string& option) {
  auto date = arguments.find(option);
  std::string shape = date.value_or("");
  std::ranges::replace_if(
      shape, [](unsigned char byte) { return std::isdigit(byte) != 0; }, '0');
  if (date && shape != "0000-00-00") throw UsageError{option + " takes a date such as 2024-08-01."};
  return date;
}

Selection chosen_selection(const Arguments& arguments) {
  Selection selection{.start_date = chosen_date(arguments, "--start-date"),
                      .end_date = chosen_date(arguments, "--end-date")};
  for (const std::string& key : split(join(arguments.all("--by")), ", ")) {
    if (std::ranges::count(selection.by, key) == 0) selection.by.push_back(key);
  }
  for (const std::string& condition : arguments.all("--where")) {
    const std::size_t sign = condition.find('=');
    if (sign == std::string::npos) throw UsageError{"--where takes KEY=VALUE, such as platform=leetcode."};
    selection.where.emplace_back(condition.substr(0, sign), condition.substr(sign + 1));
  }
  return selection;
}

Printout evaluate(const Arguments& arguments) {
  const std::set<std::size_t> ks = chosen_ks(arguments);
  const std::optional<std::size_t> jobs = arguments.number("--jobs", Digits::whole, 1, 512);
  const Selection selection = chosen_selection(arguments);
  const EvalOptions options{arguments.number("--timeout", Digits::decimal, 0.01, 3600),
                            arguments.number("--memory-mb", Digits::whole, 16, 1 << 20),
                            arguments.find("--lang"), arguments.has("--extract")};
  Words files = arguments.all("FILE");
  const std::string samples_path = files.back();
  if (files.size() > 1) files.pop_back();

  const TaskSet tasks{files, selection.keys()};
  if (arguments.all("FILE").size() == 1 && tasks.name() != "MultiPL-E")
    throw UsageError{"Give the file of samples after that of the problems."};
  if (options.language && !tasks.benchmark().takes_any_language)
    throw UsageError{"--lang is for CodeContests and Codeforces. " + tasks.name() + " has its own language."};
  SampleReader samples{samples_path, tasks};
  Scoreboard scores{tasks, selection};
  Evaluation evaluation{tasks, samples, options, scores};
  if (evaluation.total() == 0) throw Refusal{"bad_input", samples_path + " holds no samples."};
  scores.refuse_unknown_keys();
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
  return printout_of({tasks, scores, ks, arguments.has("--k"), resumed, evaluation.warnings()});
}

}  // namespace

Command eval_command() {
  return {
      .name = "eval",
      .summary = "Judge a benchmark's samples in bulk, and estimate pass@k",
      .parameters =
          {{"FILE", "", "The benchmark's files as they are published, and last the samples as JSONL",
            Occurs::at_least_once},
           {"--k", "K,K", "The k of pass@k (default: 1,10,100, as far as there are samples)"},
           {"--out", "FILE", "Write each result to this JSONL file, and resume from it"},
           {"--extract", "", "Take the code out of chat replies"},
           {"--by", "KEY", "Break the score down by a key of the samples or the tasks", Occurs::any_times},
           {"--where", "KEY=VALUE", "Score only the samples that have this value", Occurs::any_times},
           {"--start-date", "DATE", "Score only tasks from this contest_date on"},
           {"--end-date", "DATE", "Score only tasks up to the start of this day"},
           {"--lang", "LANG", "The language of a contest set's samples (default: python3)"},
           {"--timeout", "SECONDS", "The CPU limit of each test (default: the benchmark's)"},
           {"--memory-mb", "MB", "The memory limit (default: the benchmark's)"},
           {"--jobs", "N", "Samples under way at once (default: judged's workers, plus 2)"},
           {"--gateway", "URL", "Judge on the cluster behind this judge-gateway"},
           GatewayClient::token_option()},
      .examples = {"eval HumanEval.jsonl.gz samples.jsonl --k 1,10 --out results.jsonl",
                   "eval MbppPlus.jsonl.gz replies.jsonl --extract --by model",
                   "eval test.jsonl test2.jsonl outputs.json --start-date 2024-08-01 --by contest_date",
                   "eval APPS/test all_codes.json --json"},
      .run = evaluate};
}

}  // namespace judged::ctl
