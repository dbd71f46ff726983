#include "judgectl/import/test_checks.hpp"

#include "base/digest.hpp"
#include "model/codec.hpp"
#include "packages/encoding.hpp"
#include "packages/interruption.hpp"
#include "packages/labels.hpp"
#include "packages/upload.hpp"

namespace judged::ctl {
namespace {

void run_validator(const packages::InputValidator& validator, const packages::Draft& draft,
                   const packages::Workshop& workshop, Validation& found) {
  const std::string& name = validator.program.name;
  const auto run_on = [&](std::size_t index) {
    const packages::Content& input = draft.tests[index].input;
    packages::ProgramRun ran = workshop.run(
        validator.program,
        {draft.entry.value("binary", false) ? packages::bytes_of(input) : packages::as_programs_see_it(input),
         index < validator.arguments.size() ? validator.arguments[index] : Words{}});
    if (ran.exit_code == validator.broken_exit_code) ran.fault = ran.last_words();
    return ran;
  };
  std::vector<packages::ProgramRun> runs(draft.tests.size());
  runs.at(0) = run_on(0);
  if (!runs[0].obstacle.empty() || !runs[0].fault.empty())
    return found.not_run.push_back({name, runs[0].obstacle + runs[0].fault, runs[0].obstacle.empty()});
  workshop.for_each(runs.size() - 1, [&](std::size_t before) {
    packages::ProgramRun ran = run_on(before + 1);
    runs[before + 1] = {.fault = ran.fault, .exit_code = ran.exit_code, .errors = ran.last_words()};
  });
  ++found.validators_run;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index].fault.empty()) {
      found.not_run.push_back({name, "on " + draft.test_names[index] + ", " + runs[index].fault, true});
    } else if (!validator.valid_exit_codes.contains(runs[index].exit_code)) {
      found.invalid.push_back({draft.test_names[index], runs[index].last_words(), name});
    }
  }
}

}  // namespace

Validation validate_inputs(const packages::Draft& draft, const packages::Workshop& workshop) {
  Validation found;
  for (const packages::InputValidator& validator : draft.validators)
    run_validator(validator, draft, workshop, found);
  return found;
}

std::vector<TestFault> rejected_answers(const packages::Draft& draft, const std::string& socket) {
  if (!draft.entry.contains("/checker/source"_json_pointer) || draft.entry.contains("interactor") ||
      draft.entry.contains("/checker/passes"_json_pointer))
    return {};
  Json entry = draft.entry;
  for (const char* key : {"languages", "language_rules", "graders", "harness"}) entry.erase(key);
  packages::StoppableClient client{socket};
  packages::upload(client, draft);
  // The request needs a solution, though none is run.
  const bool has_python = std::ranges::count(client.call({"capacity"}).body.at("languages"), "python3") > 0;
  const Result result = decode_result(protocol::judge_uploaded(
      client, entry, has_python ? "" : "int main() {}",
      {{"lang", has_python ? "python3" : "cpp"}, {"check_answers", true}, {"every_test", true}}));
  if (result.failure)
    return {{"every test", "the checker failed: " + result.failure->message +
                               packages::first_error_in(result.failure->compile_output)}};
  std::vector<TestFault> rejected;
  for (std::size_t index = 0; index < result.tests.size(); ++index) {
    const TestResult& test = result.tests[index];
    if (test.verdict != Verdict::AC)
      rejected.push_back({draft.test_names[index], join(split(head(test.message, 300)), " ")});
  }
  return rejected;
}

std::vector<Words> duplicate_tests(const packages::Draft& draft) {
  std::set<std::filesystem::path> seen;
  std::map<std::string, Words> by_hash;
  for (std::size_t index = 0; index < draft.tests.size(); ++index) {
    packages::check_for_stop();
    const packages::Content& input = draft.tests[index].input;
    const auto* file = std::get_if<std::filesystem::path>(&input);
    if (file == nullptr || seen.insert(*file).second)
      by_hash[sha256(packages::as_programs_see_it(input))].push_back(draft.test_names[index]);
  }
  std::vector<Words> duplicates;
  for (auto& [hash, names] : by_hash) {
    if (names.size() > 1) duplicates.push_back(std::move(names));
  }
  std::ranges::sort(duplicates);
  return duplicates;
}

}  // namespace judged::ctl
