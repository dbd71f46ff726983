#include "judgectl/import/verification.hpp"

#include <fmt/core.h>

#include "model/codec.hpp"
#include "packages/package.hpp"

namespace judged::ctl {
namespace {

Page::Row example_row(const packages::ExampleSolution& solution, const VerifiedExample& result, double limit,
                      double margin) {
  Page::Row row{std::filesystem::path{solution.file}.filename().string() +
                    (result.language == "pypy3" ? " (PyPy)" : ""),
                solution.label, verdict(result.verdict)};
  auto others = result.verdicts;
  for (const Verdict column : {Verdict::AC, Verdict::WA, Verdict::TLE, Verdict::RE}) {
    const auto counted_tests = others.extract(column);
    row.emplace_back(counted_tests ? std::to_string(counted_tests.mapped()) : "");
  }
  Words rest;
  for (const auto& [other, tests] : others) rest.push_back(fmt::format("{} {}", tests, name_of(other)));
  const bool timed_out = result.verdicts.contains(Verdict::TLE) && !result.too_close;
  const double seconds = result.too_close.value_or(result.slowest);
  row.insert(row.end(),
             {join(rest), fmt::format("{:g}", result.score), fmt::format("{:.2f}", seconds),
              timed_out ? fmt::format(">{:g}%", 100 * (result.clears_margin ? margin : 1))
                        : fmt::format("{:.0f}%", 100 * seconds / limit),
              result.mismatch.empty() ? Page::Span{"yes", Tone::good} : Page::Span{"NO", Tone::bad}});
  return row;
}

}  // namespace

Verification::Verification() {
  for (const char* key : {"solutions", "skipped", "problems", "failed", "invalid_tests", "rejected_answers",
                          "validators_not_run", "warnings"})
    data_[key] = Json::array();
}

void Verification::add(const packages::Draft& draft, const PackageFindings& findings) {
  page_.heading(draft.id);
  const double limit = draft.entry.at("time_limit_cpu");
  const std::optional<double> slowest = add_examples(draft, findings.examples);
  if (slowest && *slowest * std::min(draft.time_rule.multiplier, 2.0) > limit)
    warn(draft.id, fmt::format("the time limit of {:g} s is close to an accepted solution's {:.2f} s.", limit,
                               *slowest));
  add_validation(draft, findings.validation);
  add_rejected_answers(draft, findings.rejected_answers, slowest.has_value());
  for (const Words& names : findings.duplicates)
    warn(draft.id, "these tests are duplicates: " + packages::some_of(names) + ".");
  for (const std::string& note : draft.notes) page_.line({note});
  data_["problems"].push_back({{"problem", draft.id},
                               {"time_limit_cpu", limit},
                               {"slowest_accepted", slowest ? Json(*slowest) : Json{}},
                               {"tests", draft.tests.size()},
                               {"generated_tests", draft.generated_tests},
                               {"validators_run", findings.validation.validators_run},
                               {"notes", draft.notes}});
}

std::optional<double> Verification::add_examples(const packages::Draft& draft,
                                                 const std::vector<VerifiedExample>& results) {
  const double limit = draft.entry.at("time_limit_cpu");
  std::vector<Page::Row> rows;
  std::vector<Page::Row> remarks;
  std::optional<double> slowest_accepted;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const packages::ExampleSolution& solution = draft.solutions[index];
    const VerifiedExample& result = results[index];
    Json record{{"problem", draft.id}, {"file", solution.file}, {"label", solution.label}};
    if (!result.skip_reason.empty()) {
      record["reason"] = result.skip_reason;
      data_["skipped"].push_back(std::move(record));
      remarks.push_back({"Skipped ", solution.file, ": ", result.skip_reason});
      continue;
    }
    const bool matches = result.mismatch.empty();
    record.update({{"lang", result.language},
                   {"final_status", result.verdict},
                   {"matches", matches},
                   {"score", result.score},
                   {"time", result.slowest},
                   {"verdicts", Json::object()}});
    for (const auto& [verdict, tests] : result.verdicts) record["verdicts"][name_of(verdict)] = tests;
    if (result.too_close || result.clears_margin) record["clears_margin"] = result.clears_margin;
    if (!matches) {
      record["mismatch"] = result.mismatch;
      ++mismatches_;
      remarks.push_back({{solution.file + " does not match: ", Tone::bad}, result.mismatch});
    }
    if (result.too_close) {
      remarks.push_back({{solution.file + " is close to the limit: ", Tone::doubtful},
                         fmt::format("it passes in {:.2f} s, and should need over {:g} s", *result.too_close,
                                     limit * draft.time_rule.tle_margin)});
    }
    if (solution.sets_time_limit && result.verdict == Verdict::AC)
      slowest_accepted = std::max(slowest_accepted.value_or(0), result.slowest);
    data_["solutions"].push_back(std::move(record));
    rows.push_back(example_row(solution, result, limit, draft.time_rule.tle_margin));
  }
  page_.table({{"Solution"},
               {"Label"},
               {"Verdict"},
               {"AC", true},
               {"WA", true},
               {"TLE", true},
               {"RE", true},
               {"Other", true},
               {"Score", true},
               {"Time (s)", true},
               {"Of limit", true},
               {"Matches"}},
              rows);
  if (results.empty()) page_.line({"It has no example solutions."});
  if (slowest_accepted) {
    page_.line({fmt::format("The time limit of {:g} s is {:.1f} times the slowest accepted run.", limit,
                            limit / std::max(*slowest_accepted, 0.001))});
  }
  for (const Page::Row& remark : remarks) page_.line(remark);
  return slowest_accepted;
}

void Verification::add_validation(const packages::Draft& draft, const Validation& validation) {
  validators_run_ += validation.validators_run;
  if (draft.validators.empty()) page_.line({"It has no input validator that judged knows of."});
  if (validation.validators_run > 0)
    page_.line({counted(validation.validators_run, "input validator"), " ran on ",
                counted(draft.tests.size(), "test"), "."});
  for (const auto& [validator, reason, is_broken] : validation.not_run) {
    data_["validators_not_run"].push_back(
        {{"problem", draft.id}, {"validator", validator}, {"reason", reason}, {"broken", is_broken}});
    broken_validators_ += is_broken ? 1 : 0;
    page_.line(
        {{validator + (is_broken ? " failed: " : " was not run: "), is_broken ? Tone::bad : Tone::doubtful},
         reason});
  }
  add_faults("invalid_tests", draft.id, validation.invalid, " is invalid: ");
}

void Verification::add_rejected_answers(const packages::Draft& draft, const std::vector<TestFault>& rejected,
                                        bool has_accepted) {
  // An answer file may hold only what the checker needs to know, such as the best cost.
  if (!has_accepted || 2 * rejected.size() <= draft.tests.size() || rejected.size() < 3)
    return add_faults("rejected_answers", draft.id, rejected, " has an answer that the checker rejects: ");
  warn(draft.id, fmt::format("the checker rejects {} of {}, though it accepts a solution. They are taken to "
                             "have a form of their own.",
                             rejected.size(), counted(draft.tests.size(), "answer")));
}

void Verification::add_faults(const char* key, const std::string& problem,
                              const std::vector<TestFault>& faults, const std::string& wording) {
  constexpr std::size_t most_printed = 20;
  for (std::size_t count = 0; const auto& [test, message, validator] : faults) {
    Json& record = data_[key].emplace_back(Json{{"problem", problem}, {"test", test}, {"message", message}});
    if (!validator.empty()) record["validator"] = validator;
    if (++count <= most_printed)
      page_.line({{test + wording, Tone::bad}, message, validator.empty() ? "" : " (" + validator + ")"});
  }
  if (faults.size() > most_printed)
    page_.line({fmt::format("--json lists {} more under {}.", faults.size() - most_printed, key)});
}

void Verification::warn(const std::string& problem, const std::string& message) {
  data_["warnings"].push_back({{"problem", problem}, {"message", message}});
  page_.warning(message);
}

void Verification::add_failure(const std::string& origin, const Refusal& refusal) {
  data_["failed"].push_back({{"path", origin}, {"code", refusal.code()}, {"message", refusal.what()}});
  page_.heading(origin);
  page_.line({{"Not verified: ", Tone::bad}, refusal.what()});
}

Printout Verification::printout() {
  const std::size_t judged = data_["solutions"].size();
  Words faults;
  for (const auto& [count, what] : {std::pair{data_["invalid_tests"].size(), "Invalid tests"},
                                    {data_["rejected_answers"].size(), "Rejected answers"},
                                    {broken_validators_, "Failures of validators"}}) {
    if (count > 0) faults.push_back(fmt::format(" {}: {}.", what, count));
  }
  if (!data_["failed"].empty())
    faults.push_back(" " + counted(data_["failed"].size(), "package") + " could not be verified.");
  if (judged + validators_run_ == 0) faults.emplace_back(" Nothing was verified.");
  page_.paragraph({fmt::format("{} of {} match their labels; {} skipped.", judged - mismatches_,
                               counted(judged, "solution"), data_["skipped"].size()),
                   join(faults, "")});
  return {data_, page_.text(), mismatches_ == 0 && faults.empty()};
}

}  // namespace judged::ctl
