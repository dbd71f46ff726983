#include <fmt/core.h>

#include "judgectl/cli/in_order.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/commands/commands.hpp"
#include "judgectl/import/completion.hpp"
#include "judgectl/import/discovery.hpp"
#include "judgectl/import/examples.hpp"
#include "model/codec.hpp"
#include "packages/interruption.hpp"
#include "packages/upload.hpp"

namespace judged::ctl {
namespace {

struct VerifiedExample : ExampleResult {
  std::optional<double> too_close;  // the seconds of a TLE example that ends within the format's margin
  bool clears_margin{};
};

bool should_time_out(const packages::ExampleSolution& solution) {
  return std::ranges::any_of(solution.expectations, [](const packages::Expectation& expected) {
    return expected.required == packages::Expectation::Verdicts{Verdict::TLE};
  });
}

VerifiedExample verify_example(protocol::Client& client, const packages::Draft& draft,
                               const packages::ExampleSolution& solution, bool quick) {
  // A score needs every test.
  quick &= std::ranges::none_of(solution.expectations, [](const packages::Expectation& expected) {
    return expected.below_best_score || expected.min_score;
  });
  const auto judge = [&](const Json& entry, bool to_first_failure) {
    return judge_example(client, entry, draft.id, solution,
                         to_first_failure ? Thoroughness::first_failure : Thoroughness::every_test);
  };
  VerifiedExample verified{judge(draft.entry, quick)};
  if (quick && !verified.mismatch.empty() && !solution.sets_time_limit)
    verified = {judge(draft.entry, false)};
  if (verified.verdict == Verdict::TLE && should_time_out(solution) && draft.time_rule.tle_margin > 1) {
    const double longer = draft.entry.at("time_limit_cpu").get<double>() * draft.time_rule.tle_margin;
    const ExampleResult again = judge(with_time_limit(draft.entry, longer), true);
    if (again.verdict == Verdict::AC) verified.too_close = again.slowest;
    verified.clears_margin = again.verdict == Verdict::TLE;
  }
  return verified;
}

// The daemon spreads one solution's tests over its workers; a few connections keep it busy while one
// compiles.
std::vector<VerifiedExample> verify_examples(const packages::Draft& draft, const Arguments& arguments) {
  const auto connect = [&] {
    protocol::Client client{arguments.socket()};
    packages::upload(client, draft);
    return [&, client = std::move(client)](const packages::ExampleSolution& solution) mutable {
      return verify_example(client, draft, solution, arguments.has("--quick"));
    };
  };
  const std::size_t connections = std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
  std::vector<VerifiedExample> results;
  work_in_order(std::min(connections, draft.solutions.size()), each_of(draft.solutions), connect,
                [&](VerifiedExample result) { results.push_back(std::move(result)); });
  return results;
}

class Verification {
 public:
  void add(const packages::Draft& draft, const std::vector<VerifiedExample>& results) {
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
                           fmt::format("it passes in {:.2f} s, and should need over {:g} s",
                                       *result.too_close, limit * draft.time_rule.tle_margin)});
      }
      if (solution.sets_time_limit && result.verdict == Verdict::AC)
        slowest_accepted = std::max(slowest_accepted.value_or(0), result.slowest);
      data_["solutions"].push_back(std::move(record));
      rows.push_back(row_of(solution, result, limit, draft.time_rule.tle_margin));
    }
    page_.heading(draft.id);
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
    for (const std::string& note : draft.notes) page_.line({note});
    data_["problems"].push_back({{"problem", draft.id},
                                 {"time_limit_cpu", limit},
                                 {"slowest_accepted", slowest_accepted ? Json(*slowest_accepted) : Json{}},
                                 {"notes", draft.notes}});
  }

  void add_failure(const std::string& origin, const Refusal& refusal) {
    data_["failed"].push_back({{"path", origin}, {"code", refusal.code()}, {"message", refusal.what()}});
    page_.heading(origin);
    page_.line({{"Not verified: ", Tone::bad}, refusal.what()});
  }

  Printout printout() {
    const std::size_t judged = data_["solutions"].size();
    const std::size_t failed = data_["failed"].size();
    page_.paragraph({fmt::format("{} of {} match their labels; {} skipped.", judged - mismatches_,
                                 counted(judged, "solution"), data_["skipped"].size()),
                     failed == 0 ? "" : " " + counted(failed, "package") + " could not be verified.",
                     judged == 0 ? " Nothing was verified." : ""});
    return {data_, page_.text(), judged > 0 && mismatches_ == 0 && failed == 0};
  }

 private:
  static Page::Row row_of(const packages::ExampleSolution& solution, const VerifiedExample& result,
                          double limit, double margin) {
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

  Json data_{{"solutions", Json::array()},
             {"skipped", Json::array()},
             {"problems", Json::array()},
             {"failed", Json::array()}};
  Page page_;
  std::size_t mismatches_{};
};

Printout verify_packages(const Arguments& arguments) {
  ask_daemon(arguments, {"put_files", {{"files", Json::array()}}});  // fails before any unpacking
  packages::stop_cleanly_on_signals();
  const Discovery discovery{arguments.all("PATH"), arguments.max_unpacked_bytes()};
  const auto& packages = discovery.packages();
  Verification verification;
  ProgressBar bar{"verify"};
  for (const FoundPackage& found : packages) {
    bar.show(&found - packages.data(), packages.size());
    try {
      found.format.read(found.package, [&](packages::Draft draft) {
        complete(draft, arguments);
        verification.add(draft, verify_examples(draft, arguments));
      });
    } catch (const Refusal& refusal) {
      if (packages.size() == 1 || refusal.code() == "usage") throw;
      verification.add_failure(found.origin, refusal);
    }
  }
  return verification.printout();
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Judge packages' example solutions against their labels",
          .parameters = with_package_parameters(
              {{"--quick", "", "Stop each solution at its first failure, if that fits its label"}}),
          .examples = {"verify packages/hello", "verify contest.zip --quick --json"},
          .run = verify_packages};
}

}  // namespace judged::ctl
