#include "base/in_order.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/commands/commands.hpp"
#include "judgectl/import/completion.hpp"
#include "judgectl/import/discovery.hpp"
#include "judgectl/import/verification.hpp"
#include "packages/interruption.hpp"
#include "packages/upload.hpp"

namespace judged::ctl {
namespace {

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
    auto client = std::make_unique<packages::StoppableClient>(arguments.socket());
    packages::upload(*client, draft);
    return [&, client = std::move(client)](const packages::ExampleSolution& solution) {
      return verify_example(*client, draft, solution, arguments.has("--quick"));
    };
  };
  const std::size_t connections = std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
  std::vector<VerifiedExample> results;
  work_in_order(std::min(connections, draft.solutions.size()), each_of(draft.solutions), connect,
                [&](VerifiedExample result) { results.push_back(std::move(result)); });
  return results;
}

// Only where all tests are judged alike can a sample be one.
void add_samples_as_tests(packages::Draft& draft) {
  const bool are_alike =
      std::ranges::none_of(Words{"groups", "overrides", "interactor", "graders", "evaluator"},
                           [&](const std::string& key) { return draft.entry.contains(key); });
  bool has_unchecked = false;
  for (std::size_t number = 1; const packages::TestFiles& sample : draft.samples) {
    const std::string name = "sample " + std::to_string(number++);
    if (std::ranges::count(draft.tests, sample.input, &packages::TestFiles::input) > 0) continue;
    has_unchecked = !are_alike;
    if (!are_alike) continue;
    draft.tests.push_back(sample);
    draft.test_names.push_back(name);
  }
  if (has_unchecked) draft.notes.emplace_back("Its samples are not among its tests, and so are not checked.");
}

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
      read_package(found, arguments, [&](packages::Draft& draft, const packages::Workshop& workshop) {
        complete(draft, arguments);
        add_samples_as_tests(draft);
        verification.add(draft,
                         {validate_inputs(draft, workshop), rejected_answers(draft, arguments.socket()),
                          duplicate_tests(draft), verify_examples(draft, arguments)});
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
          .summary = "Check packages' tests, and judge their example solutions against their labels",
          .parameters = with_package_parameters(
              {{"--quick", "", "Stop each solution at its first failure, if that fits its label"}}),
          .examples = {"verify packages/hello", "verify contest.zip --quick --json"},
          .run = verify_packages};
}

}  // namespace judged::ctl
