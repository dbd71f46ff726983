#include "judgectl/import/examples.hpp"

#include "base/file.hpp"
#include "model/codec.hpp"
#include "packages/encoding.hpp"
#include "packages/interruption.hpp"
#include "packages/labels.hpp"
#include "packages/package.hpp"
#include "packages/upload.hpp"

namespace judged::ctl {
namespace {

bool is_about_the_language(const protocol::Refusal& refusal) {
  return refusal.code() == "bad_request" && refusal.reason() == protocol::language_reason;
}

Json judge_in_its_language(protocol::Client& client, Json arguments, const Source& source,
                           const std::string& preferred) {
  try {
    if (!preferred.empty()) arguments["lang"] = preferred;
    return client.call(protocol::request_to_judge("judge_job", arguments, source)).body;
  } catch (const protocol::Refusal& refusal) {
    if (arguments.erase("lang") == 0 || !is_about_the_language(refusal)) throw;
    return client.call(protocol::request_to_judge("judge_job", arguments, source)).body;
  }
}

}  // namespace

ExampleResult judge_example(protocol::Client& client, Json entry, const std::string& problem_id,
                            const packages::ExampleSolution& solution, Thoroughness thoroughness) {
  if (!solution.skip_reason.empty()) return {solution.skip_reason};
  if (solution.expectations.empty()) return {"its label says nothing that can be checked"};
  packages::check_for_stop();
  if (thoroughness == Thoroughness::first_failure) entry["stop_at_first_failure"] = true;
  const std::string extension =
      solution.path.extension() == ".C" ? ".cpp" : packages::extension_of(solution.path);
  Source source{.code = read_file(solution.path)};
  if (packages::is_marked_as_utf16(source.code))
    source.code = packages::as_utf8(source.code, "UTF-16").value_or(source.code);
  for (const auto& [name, path] : solution.further_files) source.files.push_back({name, read_file(path)});
  const Json arguments{{"problem", std::move(entry)},
                       {"problem_id", problem_id},
                       {"file_name", "solution" + extension},
                       {"every_test", thoroughness == Thoroughness::every_test}};
  Json reply;
  try {
    reply = judge_in_its_language(client, arguments, source, solution.language);
  } catch (const protocol::Refusal& refusal) {
    // Only the daemon knows which runtimes it has, and which of them the problem takes.
    if (is_about_the_language(refusal)) return {"the problem does not take the language of " + extension};
    if (refusal.code() != "no_language") throw;
    return {extension.empty() ? "its name tells no language" : "judged has no language for " + extension};
  }
  const Result result = decode_result(reply);
  ExampleResult example{.language = reply.value("lang", ""),
                        .verdict = result.verdict,
                        .score = result.score,
                        .mismatch = packages::unmet_expectation(solution.expectations, result)};
  for (const TestResult& test : result.tests) {
    if (test.verdict == Verdict::SKIPPED) continue;
    ++example.verdicts[test.verdict];
    example.slowest = std::max(example.slowest, to_seconds(test.cpu));
  }
  return example;
}

}  // namespace judged::ctl
