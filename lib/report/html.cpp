#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "report/json_sections.hpp"
#include "report/render.hpp"
#include "report/sheets.hpp"
#include "report/tables.hpp"

// Writes what page/data.js reads. Records refer to each other by position, which keeps the page small and
// keeps apart two names that look the same once they are printable. Addresses use names.
namespace judged::report {
namespace {

Json scored(const Entrant& entrant, const Scores& scores) {
  return {{"model", printable(entrant.model)},      {"mode", printable(entrant.mode)},
          {"attempted", scores.problems_attempted}, {"acRate", scores.ac_rate},
          {"firstAcRate", scores.first_ac_rate},    {"meanScore", scores.mean_score}};
}

Json amount_or_null(const std::optional<double>& amount) { return amount ? Json(*amount) : Json{}; }

Json amounts(const Spending& spending) {
  return {amount_or_null(spending.prompt_tokens), amount_or_null(spending.completion_tokens),
          amount_or_null(spending.cost)};
}

Json attempts_of(const ProblemResult& result) {
  Json rows = Json::array();
  for (const auto& [id, counted, lang, failed_points] : result.attempts) {
    rows.push_back({printable(id), counted ? printable(counted->status()) : "pending",
                    counted ? tidy_number(counted->score) : Json{}, printable(lang),
                    printable(failed_points)});
  }
  return rows;
}

// Without a '<', no text can end the element that holds it.
std::string for_script_element(std::string json) { return replace_all(std::move(json), "<", "\\u003c"); }

Json status_counts(const std::vector<StatusCount>& counts) {
  Json rows = Json::array();
  for (const StatusCount& row : counts) {
    rows.push_back(
        {{"status", printable(row.status)}, {"submissions", row.submissions}, {"finals", row.final_results}});
  }
  return rows;
}

Json list(const Sheet& sheet) {
  Json json{{"title", sheet.title}};
  for (const Table::Column& column : sheet.table.columns)
    json["columns"].push_back({{"title", column.title}, {"numeric", column.numeric}});
  for (const Table::Row& row : sheet.table.rows) {
    Json& cells = json["rows"].emplace_back();
    for (const Table::Cell& cell : row) cells.push_back(printable(cell.text));
  }
  return json;
}

class PageData {
 public:
  explicit PageData(const Report& report) : report_{report} {
    for (const EntrantSummary& row : report.summary) entrants_.emplace(row.entrant, entrants_.size());
    for (const SolveTime& row : report.solve_times) seconds_[row.run][row.problem] = row.elapsed.count();
  }

  Json json() const {
    Json data{{"version", JUDGED_VERSION},
              {"statuses", status_counts(report_.final_status_counts)},
              {"firstErrors", status_counts(report_.first_error_type_counts)}};
    for (const char* key : {"problems", "entrants", "comparisons", "cells", "runs", "lists"})
      data[key] = Json::array();
    for (const std::string& problem : report_.problems) {
      const auto has_it = [&](const EntrantSummary& row) { return row.by_problem.contains(problem); };
      data["problems"].push_back({printable(problem), std::ranges::count_if(report_.summary, has_it)});
    }
    for (const EntrantSummary& row : report_.summary) data["entrants"].push_back(entrant(row));
    for (const Comparison& row : report_.comparisons) {
      data["comparisons"].push_back({entrants_.at(row.first), entrants_.at(row.second), row.problems,
                                     row.difference, or_null(row.interval), row.is_beyond_noise(), row.wins,
                                     row.losses});
    }
    for (const FinalResults& row : report_.final_results) {
      data["cells"].push_back(
          {entrants_.at(row.entrant), position(row.problem), row.ac_rate, row.mean_score, row.total_score});
    }
    for (const RunSummary& row : report_.runs) data["runs"].push_back(run(row));
    for (const Sheet& sheet : list_sheets(report_)) data["lists"].push_back(list(sheet));
    return data;
  }

 private:
  std::ptrdiff_t position(const std::string& problem) const {
    return std::ranges::lower_bound(report_.problems, problem) - report_.problems.begin();
  }

  static Json entrant(const EntrantSummary& row) {
    Json json = scored(row.entrant, row.scores);
    json["acRateInterval"] = or_null(row.ac_rate_interval);
    json["meanScoreInterval"] = or_null(row.mean_score_interval);
    json.update({{"problems", row.problems},
                 {"chances", row.chances},
                 {"interrupted", row.interrupted},
                 {"untried", row.untried},
                 {"spending", amounts(row.spending)},
                 {"passAtK", row.pass_at_k},
                 {"afterAttempts", Json::array()}});
    for (const AfterAttempts& after : row.after_attempts) json["afterAttempts"].push_back(after.ac_rate);
    return json;
  }

  Json seconds(const std::string& run_id, const std::string& problem) const {
    const auto of_run = seconds_.find(run_id);
    if (of_run == seconds_.end()) return {};
    const auto found = of_run->second.find(problem);
    return found == of_run->second.end() ? Json{} : Json(found->second);
  }

  Json run(const RunSummary& row) const {
    Json json = scored(row.entrant, row.scores);
    json["name"] = printable(row.run);
    json["entrant"] =
        row.scored && entrants_.contains(row.entrant) ? Json(entrants_.at(row.entrant)) : Json{};
    json.update({{"problems", row.problems},
                 {"declared", row.declared},
                 {"untried", row.untried},
                 {"spending", amounts(row.spending)}});
    json["firstCall"] = or_null(row.first_call);
    json["lastCall"] = or_null(row.last_call);
    Json& results = json["results"] = Json::array();
    for (const ProblemResult& result : row.results) {
      const auto& counted = result.final_result;
      results.push_back({position(result.problem), counted ? Json(printable(counted->status())) : Json{},
                         counted ? Json(counted->score) : Json{}, result.submissions, result.run_tests,
                         seconds(row.run, result.problem), attempts_of(result), result.first_accepted,
                         result.rejudged, result.found_other_files, printable(result.ending)});
    }
    return json;
  }

  const Report& report_;
  std::map<Entrant, std::size_t> entrants_;
  std::map<std::string_view, std::map<std::string_view, double>> seconds_;  // by run and problem
};

}  // namespace

std::string as_html(const Report& report) {
  constexpr std::string_view slot = "{{data}}";
  const std::string_view page = page_template();
  const std::size_t at = page.find(slot);
  return std::string{page.substr(0, at)} + for_script_element(to_text(PageData{report}.json())) +
         std::string{page.substr(at + slot.size())};
}

void add_texts(std::string& html, const std::string& json) {
  constexpr std::string_view opening = R"(<script type="application/json" id="texts">)";
  const std::size_t at = html.find(opening);
  if (at == std::string::npos)
    throw std::runtime_error{"This judged is too old to put texts into its page. Restart it."};
  html.insert(at + opening.size(), for_script_element(json));
}

}  // namespace judged::report
