#include "judgectl/benchmarks/eval_summary.hpp"

#include <fmt/core.h>

namespace judged::ctl {
namespace {

Json encode_score(const Score& score, const std::set<std::size_t>& ks) {
  Json figures{
      {"passed", score.total().passed}, {"pass_at_k", Json::object()}, {"intervals", Json::object()}};
  for (const std::size_t k : ks) {
    if (k > score.fewest_samples()) continue;
    const auto [low, high] = score.interval_at(k);
    figures["pass_at_k"][std::to_string(k)] = score.pass_at(k);
    figures["intervals"][std::to_string(k)] = {low, high};
  }
  return figures;
}

Json encode_scores(const Scores& scores, const EvalSummary& summary) {
  Json figures = encode_score(scores.all, summary.ks);
  figures.update({{"total", scores.all.total().samples}, {"tasks", scores.all.tasks()}});
  if (summary.tasks.benchmark().has_base_score) figures["base"] = encode_score(scores.base, summary.ks);
  return figures;
}

void add_score_rows(std::vector<Page::Row>& rows, const Page::Row& start, const Scores& scores,
                    const EvalSummary& summary) {
  const bool has_base = summary.tasks.benchmark().has_base_score;
  const auto add = [&](const Score& score, std::size_t k, const char* which) {
    const auto [low, high] = score.interval_at(k);
    Page::Row& row = rows.emplace_back(start);
    row.insert(row.end(), {fmt::format("pass@{}{}", k, which), fmt::format("{:.2f}%", 100 * score.pass_at(k)),
                           fmt::format("({:.1f} to {:.1f})", 100 * low, 100 * high)});
  };
  for (const std::size_t k : summary.ks) {
    if (k > scores.all.fewest_samples()) continue;
    add(scores.all, k, has_base ? ", plus" : "");
    if (has_base) add(scores.base, k, ", base");
  }
}

void add_warnings_about_scores(EvalSummary& summary) {
  const Score& overall = summary.scores.overall().all;
  for (const std::size_t k : summary.ks) {
    if (k > overall.fewest_samples() && summary.ks_were_given)
      summary.warnings.push_back(fmt::format("pass@{} is left out, as a task has only {}.", k,
                                             counted(overall.fewest_samples(), "sample")));
  }
  if (overall.tasks() < summary.tasks.size()) {
    summary.warnings.push_back(
        fmt::format("The samples cover {} of the {} tasks, and pass@k is about those alone.", overall.tasks(),
                    summary.tasks.size()));
  }
  if (const std::size_t count = summary.scores.left_out(); count > 0)
    summary.warnings.push_back(
        fmt::format("The filters leave {} out of these figures.", counted(count, "sample")));
  for (const std::string& warning : summary.tasks.warnings()) summary.warnings.push_back(warning);
}

}  // namespace

Printout printout_of(EvalSummary summary) {
  add_warnings_about_scores(summary);
  const Scores& overall = summary.scores.overall();
  Json data = encode_scores(overall, summary);
  data.update(
      {{"benchmark", summary.tasks.name()}, {"resumed", summary.resumed}, {"warnings", summary.warnings}});
  Page page;
  const auto [samples, passed] = overall.all.total();
  page.line({fmt::format("{}: {} of {} passed, on {}.", summary.tasks.name(), passed,
                         counted(samples, "sample"), counted(overall.all.tasks(), "task"))});
  if (summary.resumed > 0) page.line({"Kept ", counted(summary.resumed, "earlier result"), "."});
  page.gap();
  std::vector<Page::Row> rows;
  add_score_rows(rows, {}, overall, summary);
  page.table({{}, {"", true}, {}}, rows);
  for (const auto& [key, groups] : summary.scores.groups()) {
    rows.clear();
    for (const auto& [value, scores] : groups) {
      data["by"][key][value] = encode_scores(scores, summary);
      add_score_rows(rows, {std::string{head(value, 60)}, counted(scores.all.tasks(), "task")}, scores,
                     summary);
    }
    page.heading("By " + key);
    page.table({{}, {"", true}, {}, {"", true}, {}}, rows);
  }
  page.paragraph({"In brackets are 95% intervals, for a score on other tasks of the same kind."});
  for (const std::string& warning : summary.warnings) page.warning(warning);
  return {std::move(data), page.text()};
}

}  // namespace judged::ctl
