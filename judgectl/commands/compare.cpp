#include <fmt/core.h>

#include <algorithm>

#include "judgectl/benchmarks/record_file.hpp"
#include "judgectl/benchmarks/row.hpp"
#include "judgectl/commands/commands.hpp"
#include "report/interval.hpp"
#include "report/pass_at_k.hpp"

namespace judged::ctl {
namespace {

struct TaskResults {
  std::string id;
  report::Tally tally;
};
using ResultsByTask = std::map<std::pair<std::size_t, std::string>, TaskResults>;

// So that 7, "0007" and "Mbpp/7" are one task, and 7 comes before 10.
ResultsByTask::key_type key_of_task(const std::string& id) {
  std::string name = lower_case(id).starts_with("mbpp/") ? id.substr(id.find('/') + 1) : id;
  if (const auto number = parse_number<std::uint64_t>(name)) name = std::to_string(*number);
  return {name.size(), name};
}

ResultsByTask read_results(const std::string& path, const std::string& passed_key) {
  RecordFile file{path};
  ResultsByTask tasks;
  while (const auto record = file.next()) {
    try {
      const Row result{record->text};
      const std::string id = result.unwrapped("task_id");
      const std::string_view passed = result.raw(passed_key);
      if (passed != "true" && passed != "false")
        throw BadRow{in_quotes(passed_key) + " must be true or false"};
      report::Tally& tally = tasks.try_emplace(key_of_task(id), TaskResults{id}).first->second.tally;
      tally = {tally.samples + 1, tally.passed + (passed == "true" ? 1 : 0)};
    } catch (const BadRow& error) {
      throw Refusal{"bad_input", file.place_of(record->extent.offset) + ": " + error.what() +
                                     ". Give a file that `judgectl eval --out` wrote."};
    }
  }
  return tasks;
}

std::string who_leads(const std::optional<report::Interval>& interval, const Words& names) {
  if (!interval) return "One task cannot tell them apart.";
  const std::string range = fmt::format("The paired 95% interval is {:+.1f} to {:+.1f} points, so ",
                                        100 * interval->low, 100 * interval->high);
  if (interval->low <= 0 && interval->high >= 0) return range + "the difference may be noise.";
  return range + names[interval->low > 0 ? 0 : 1] + " leads beyond noise.";
}

Printout compare_results(const Arguments& arguments) {
  constexpr std::size_t most_rows = 40;
  const auto k = static_cast<std::size_t>(arguments.number("--k", Digits::whole, 1, 1'000'000).value_or(1));
  const Words names{arguments.at("FIRST"), arguments.at("SECOND")};
  const std::string passed_key = arguments.has("--base") ? "base_passed" : "passed";
  const ResultsByTask first = read_results(names[0], passed_key);
  const ResultsByTask second = read_results(names[1], passed_key);

  std::array<double, 2> sums{};
  std::vector<double> differences;
  Json differing = Json::array();
  std::vector<Page::Row> rows;
  for (const auto& [key, task] : first) {
    if (!second.contains(key)) continue;
    const std::array tallies{task.tally, second.at(key).tally};
    if (std::min(tallies[0].samples, tallies[1].samples) < k)
      throw UsageError{
          fmt::format("The task {} has fewer than {} samples. Choose a smaller --k.", in_quotes(task.id), k)};
    const std::array scores{report::pass_at_k(tallies[0], k), report::pass_at_k(tallies[1], k)};
    sums = {sums[0] + scores[0], sums[1] + scores[1]};
    if (std::abs(differences.emplace_back(scores[0] - scores[1])) < 1e-12) continue;
    differing.push_back({{"task_id", task.id}, {"first", scores[0]}, {"second", scores[1]}});
    const auto share = [](report::Tally tally) {
      return fmt::format("{} of {}", tally.passed, tally.samples);
    };
    if (rows.size() < most_rows) rows.push_back({task.id, share(tallies[0]), share(tallies[1])});
  }
  if (differences.empty())
    throw Refusal{"bad_input", "The two files have no task in common. Give results of one benchmark."};

  const auto count = static_cast<double>(differences.size());
  const auto interval = report::paired_interval(differences);
  Words warnings;
  for (const auto& [name, size] : {std::pair{names[0], first.size()}, {names[1], second.size()}}) {
    if (size > differences.size())
      warnings.push_back(
          fmt::format("Left out {} that only {} has.", counted(size - differences.size(), "task"), name));
  }
  Page page;
  page.line({fmt::format("pass@{} on {}: {:.2f}% against {:.2f}%, a difference of {:+.2f} points.", k,
                         counted(differences.size(), "shared task"), 100 * sums[0] / count,
                         100 * sums[1] / count, 100 * (sums[0] - sums[1]) / count)});
  page.line({who_leads(interval, names)});
  if (!rows.empty()) page.heading("They differ on " + counted(differing.size(), "task"));
  page.table({{"Task"}, {names[0], true}, {names[1], true}}, rows);
  if (differing.size() > rows.size()) page.line({"--json lists them all."});
  for (const std::string& warning : warnings) page.warning(warning);
  return {{{"k", k},
           {"tasks", differences.size()},
           {"first", sums[0] / count},
           {"second", sums[1] / count},
           {"difference", (sums[0] - sums[1]) / count},
           {"interval", interval ? Json{interval->low, interval->high} : Json{}},
           {"differing", differing},
           {"warnings", warnings}},
          page.text()};
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "Compare two of eval's result files, task by task",
          .parameters = {{"FIRST", "", "A file from eval --out", Occurs::once},
                         {"SECOND", "", "Another, of the same benchmark", Occurs::once},
                         {"--k", "K", "The k of pass@k (default: 1)"},
                         {"--base", "", "Compare EvalPlus's base scores, not the plus ones"}},
          .examples = {"compare tuned.jsonl base.jsonl"},
          .run = compare_results};
}

}  // namespace judged::ctl
