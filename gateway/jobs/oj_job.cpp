// A program against tests that come with it.
#include <algorithm>
#include <set>

#include "base/json_size.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "protocol/run_job.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_testcases = 1000;
constexpr std::size_t max_test_bytes = 10U << 20U;
constexpr std::size_t max_all_test_bytes = 100U << 20U;
// Fewer than are kept, so that a cut can be told.
constexpr std::size_t shown_output_bytes = 8000;

Source read_program(const Fields& fields, const std::string& language_key, const std::string& source_key) {
  Source source{runtime_id(read_name(fields, language_key)), read_source(fields, source_key)};
  source.options = usual_options(source.language);
  return source;
}

std::optional<GivenChecker> read_checker(const Fields& fields) {
  const bool testlib_order = fields.choice("checkerStyle", {"neo", "testlib"}) == "testlib";
  if (fields.choice("judgeMode", {"standard", "checker"}) != "checker") return std::nullopt;
  GivenChecker checker{read_program(fields, "checkerLanguage", "checkerSource"),
                       testlib_order ? "testlib" : "input-expected-actual"};
  checker.limits.memory = mebibytes(256);
  return checker;
}

Job read_oj_job(const Fields& fields, TestBytes wanted) {
  Source source = read_program(fields, "language", "source");
  GivenTests given{
      .limits = limits_of(read_time_limit(fields, "timeLimitMs"), read_memory_limit(fields, "memoryLimitMb")),
      .comparison = "lines",
      .checker = read_checker(fields),
      .kept_output = Excerpt::end_bytes};
  std::set<std::string> ids;
  std::size_t bytes = 0;
  for (const Fields& test : fields.required_sections("testcases", max_testcases)) {
    if (!test.has("id") || !ids.insert(to_text(test.value("id"))).second)
      test.reject("id", "one that no other test case has");
    given.tests.push_back(read_test(test, max_test_bytes, wanted));
    bytes += string_bytes_in(test.value("input")) + string_bytes_in(test.value("expectedOutput"));
    const Limits own =
        limits_of(test.has("timeLimitMs") ? read_time_limit(test, "timeLimitMs") : given.limits.cpu,
                  test.has("memoryLimitMb") ? read_memory_limit(test, "memoryLimitMb") : given.limits.memory);
    if (own != given.limits) given.tests.back().limits = own;
  }
  if (bytes > max_all_test_bytes) fields.reject("testcases", "at most 100 MiB in all");
  return {std::move(source), std::move(given)};
}

// Botzone's word for it.
std::string botzone_name(Verdict verdict) {
  return verdict == Verdict::IE ? system_error_name : name_of(verdict);
}

Json describe_testcase(const Json& id, const TestResult& test) {
  Json testcase{{"id", id},
                {"verdict", botzone_name(test.verdict)},
                {"timeMs", std::chrono::round<std::chrono::milliseconds>(test.cpu).count()},
                {"memoryKb", to_kibibytes(test.memory)}};
  constexpr std::array checked{Verdict::AC, Verdict::WA, Verdict::PE, Verdict::IE};
  if (std::ranges::count(checked, test.verdict) > 0) {
    testcase["actualOutput"] = head(test.output.head, shown_output_bytes);
    if (test.output.head.size() > shown_output_bytes) testcase["actualOutputCut"] = true;
  }
  const bool errors_say_why = test.verdict == Verdict::RE && !test.error.tail.empty();
  if (const std::string& message = errors_say_why ? test.error.tail : test.message; !message.empty())
    testcase["message"] = message;
  return testcase;
}

StoredResult oj_result(const Assignment& assignment, Verdict verdict, Json testcases, Json compile) {
  return {.body = to_text({{"jobId", assignment.job.id},
                           {"verdict", botzone_name(verdict)},
                           {"testcases", std::move(testcases)},
                           {"compile", std::move(compile)}}),
          .label = botzone_name(verdict)};
}

StoredResult compile_error(const Assignment& assignment, const std::string& message) {
  return oj_result(assignment, Verdict::CE, Json::array(), {{"verdict", Verdict::CE}, {"message", message}});
}

// Empty if the daemon has the language on.
std::string why_unavailable(const Assignment& assignment, const std::string& language_key) {
  const std::string language = read_name(assignment.request, language_key);
  if (std::ranges::count(assignment.languages, runtime_id(language)) > 0) return "";
  return "The language " + in_quotes(language) +
         " is not available. Use one of: " + replace_all(join(assignment.languages), "python3", "python") +
         ".";
}

StoredResult run_oj(const Assignment& assignment) {
  const Job job = read_oj_job(assignment.request, TestBytes::copy);
  if (const std::string why = why_unavailable(assignment, "language"); !why.empty())
    return compile_error(assignment, why);
  if (std::get<GivenTests>(job.work).checker) {
    if (const std::string why = why_unavailable(assignment, "checkerLanguage"); !why.empty())
      return compile_error(assignment, "checker: " + why);
  }

  const Result judged = protocol::run_job(assignment.daemon, job);
  if (const auto& failure = judged.failure) {
    if (failure->blame == Failure::Blame::machine) throw protocol::Refusal{"internal", failure->message};
    return compile_error(
        assignment,
        "checker: " + (failure->compile_output.empty() ? failure->message : failure->compile_output));
  }
  if (judged.verdict == Verdict::CE) return compile_error(assignment, judged.compile_output);
  Verdict first_failure = Verdict::AC;
  Json testcases = Json::array();
  for (const Json& asked : assignment.request.value("testcases")) {
    const TestResult& test = judged.tests.at(testcases.size());
    if (first_failure == Verdict::AC) first_failure = test.verdict;
    testcases.push_back(describe_testcase(asked.at("id"), test));
  }
  return oj_result(assignment, first_failure, std::move(testcases), {{"verdict", Verdict::OK}});
}

std::vector<std::string> check_oj(const Fields& request) {
  read_oj_job(request, TestBytes::check);
  return {};
}

}  // namespace

Json blank_oj_result(const Fields&) {
  return {{"testcases", Json::array()}, {"compile", {{"verdict", system_error_name}}}};
}

const JobKind oj_kind{check_oj, run_oj, blank_oj_result};

}  // namespace judged::gateway
