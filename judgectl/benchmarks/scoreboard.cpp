#include "judgectl/benchmarks/scoreboard.hpp"

#include <algorithm>

namespace judged::ctl {
namespace {

const std::string date_key = "contest_date";

}  // namespace

void Score::add(std::size_t task, bool passed) {
  report::Tally& tally = by_task_[task];
  ++tally.samples;
  tally.passed += passed ? 1 : 0;
}

report::Tally Score::total() const {
  report::Tally all;
  for (const auto& [task, tally] : by_task_) all = {all.samples + tally.samples, all.passed + tally.passed};
  return all;
}

std::size_t Score::fewest_samples() const {
  std::size_t fewest = SIZE_MAX;
  for (const auto& [task, tally] : by_task_) fewest = std::min(fewest, tally.samples);
  return fewest;
}

double Score::pass_at(std::size_t k) const {
  double sum = 0;
  for (const auto& [task, tally] : by_task_) sum += report::pass_at_k(tally, k);
  return sum / static_cast<double>(tasks());
}

report::Interval Score::interval_at(std::size_t k) const {
  return report::wilson_interval(pass_at(k), tasks()).value();
}

Words Selection::keys() const {
  Words all = by;
  for (const auto& [key, value] : where) all.push_back(key);
  if (start_date || end_date) all.push_back(date_key);
  return all;
}

Scoreboard::Scoreboard(const TaskSet& tasks, Selection selection)
    : tasks_{tasks}, selection_{std::move(selection)}, unseen_keys_{selection_.keys()} {
  const std::string& usual = tasks.benchmark().usual_breakdown;
  if (selection_.by.empty() && tasks.fields(0).contains(usual)) selection_.by = {usual};
}

void Scoreboard::preview(const Sample& sample) {
  std::erase_if(unseen_keys_, [&](const std::string& key) { return !values_of(sample, key).empty(); });
  selects_any_ = selects_any_ || selects(sample);
}

void Scoreboard::refuse_unknown_keys() const {
  if (!unseen_keys_.empty())
    throw UsageError{"Neither the samples nor their tasks have the key " + in_quotes(unseen_keys_[0]) +
                     ". Check its spelling."};
  if (!selects_any_)
    throw UsageError{"No sample is left by --where, --start-date and --end-date. Check their values."};
}

void Scoreboard::count(const Sample& sample, Passes passes) {
  if (!selects(sample)) {
    ++left_out_;
    return;
  }
  const auto add_to = [&](Scores& scores) {
    scores.all.add(sample.task, passes.all);
    scores.base.add(sample.task, passes.base);
  };
  add_to(overall_);
  for (const std::string& key : selection_.by) {
    const Words values = values_of(sample, key);
    constexpr std::size_t month_size = std::size("2024-01") - 1;
    for (const std::string& value : values.empty() ? Words{"(none)"} : values)
      add_to(groups_[key][key == date_key ? value.substr(0, month_size) : value]);
  }
}

Words Scoreboard::values_of(const Sample& sample, const std::string& key) const {
  if (key == "task_id") return {tasks_.id(sample.task)};
  const RawFields& fields = sample.others.contains(key) ? sample.others : tasks_.fields(sample.task);
  const auto found = fields.find(key);
  if (found == fields.end() || found->second == "null") return {};
  if (!found->second.starts_with('[')) return {unwrapped(found->second)};
  Words values;
  for (const std::string_view item : raw_json::items(found->second)) values.push_back(unwrapped(item));
  return values;
}

bool Scoreboard::selects(const Sample& sample) const {
  const auto holds = [&](const auto& wanted) {
    return std::ranges::count(values_of(sample, wanted.first), wanted.second) > 0;
  };
  if (!std::ranges::all_of(selection_.where, holds)) return false;
  if (!selection_.start_date && !selection_.end_date) return true;
  const Words dates = values_of(sample, date_key);
  if (dates.empty()) return false;
  // As in LiveCodeBench, both dates mean midnight.
  const std::string date = replace_all(dates[0], " ", "T");
  return date >= selection_.start_date.value_or("") &&
         date <= selection_.end_date.value_or("9999") + "T00:00:00";
}

}  // namespace judged::ctl
