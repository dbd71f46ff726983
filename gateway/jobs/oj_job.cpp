// A program against tests that come with it.
#include <algorithm>
#include <cmath>
#include <set>

#include "gateway/jobs/benchmark_job.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "protocol/upload.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_testcases = 1000;
constexpr std::size_t max_test_bytes = 10U << 20U;
constexpr std::size_t max_all_test_bytes = 100U << 20U;
constexpr int kept_output_bytes = 8192;
// Fewer, so that a cut can be told.
constexpr std::size_t shown_output_bytes = 8000;
constexpr const char* botzone_cpp_options = "-O2 -std=c++17 -DONLINE_JUDGE -static";

struct OjProgram {
  std::string language;
  std::string source;
};

struct OjTestcase {
  Json id;
  std::string_view input;
  std::string_view expected;
};

struct OjRequest {
  OjProgram solution;
  std::optional<OjProgram> checker;
  std::vector<OjTestcase> testcases;
  Json problem;  // as in problems.json
};

Json oj_limits(const RequestFields& fields, bool required) {
  Json limits = Json::object();
  if (required || fields.has("timeLimitMs"))
    limits["time_limit_cpu"] = static_cast<double>(fields.milliseconds("timeLimitMs")) / 1000;
  if (required || fields.has("memoryLimitMb"))
    limits["memory_limit_kb"] = fields.megabytes("memoryLimitMb") * 1024;
  return limits;
}

// The daemon tells its language by the extension.
std::string checker_file(const std::string& language) {
  static const std::map<std::string, std::string> extensions{
      {"python3", "py"}, {"typescript", "ts"}, {"javascript", "js"}};
  const auto known = extensions.find(runtime_id(language));
  return "checker/checker." + (known == extensions.end() ? "cpp" : known->second);
}

void read_checker(const RequestFields& fields, OjRequest& oj) {
  const bool testlib_order = fields.optional_choice("checkerStyle", {"neo", "testlib"}) == "testlib";
  oj.problem["checker"] = "lines";
  if (fields.optional_choice("judgeMode", {"standard", "checker"}) == "standard") return;
  OjProgram checker{fields.name("checkerLanguage"), fields.source("checkerSource")};
  oj.problem["checker"] = {{"type", "custom"},
                           {"convention", testlib_order ? "testlib" : "input-expected-actual"},
                           {"source", checker_file(checker.language)},
                           {"memory_limit_kb", 256 * 1024}};
  if (checker.language == "cpp") oj.problem["checker"]["compiler_options"] = botzone_cpp_options;
  oj.checker = std::move(checker);
}

OjRequest read_oj_request(const RequestFields& fields) {
  OjRequest oj{.solution = {fields.name("language"), fields.source("source")}};
  oj.problem = oj_limits(fields, true);
  oj.problem["languages"] = Json::array({runtime_id(oj.solution.language)});
  if (oj.solution.language == "cpp") oj.problem["compiler_options"] = botzone_cpp_options;
  read_checker(fields, oj);
  std::set<std::string> ids;
  std::size_t bytes = 0;
  for (const RequestFields& test : fields.sections("testcases", max_testcases)) {
    if (!test.has("id") || !ids.insert(to_text(test.value("id"))).second)
      test.reject("id", "one that no other test case has");
    oj.testcases.push_back(
        {test.value("id"), test.text("input", max_test_bytes), test.text("expectedOutput", max_test_bytes)});
    bytes += oj.testcases.back().input.size() + oj.testcases.back().expected.size();
    if (Json own = oj_limits(test, false); !own.empty()) {
      own["tests"] = std::to_string(oj.testcases.size());
      oj.problem["overrides"].push_back(std::move(own));
    }
  }
  if (bytes > max_all_test_bytes) fields.reject("testcases", "at most 100 MiB in all");
  return oj;
}

Json oj_compile_error(const std::string& message) {
  return {{"verdict", "CE"},
          {"testcases", Json::array()},
          {"compile", {{"verdict", "CE"}, {"message", message}}}};
}

Json describe_testcase(const Json& id, const Json& point) {
  const std::string verdict = point.at("status") == "IE" ? "SE" : point.at("status");
  Json testcase{{"id", id},
                {"verdict", verdict},
                {"timeMs", std::llround(point.at("time").get<double>() * 1000)},
                {"memoryKb", point.at("memory")}};
  if (verdict == "AC" || verdict == "WA" || verdict == "PE" || verdict == "SE") {
    const std::string output = point.at("stdout");
    testcase["actualOutput"] = head(output, shown_output_bytes);
    if (output.size() > shown_output_bytes) testcase["actualOutputCut"] = true;
  }
  std::string message = verdict == "RE" ? point.value("stderr", "") : "";
  if (message.empty()) message = point.value("message", "");
  if (!message.empty()) testcase["message"] = message;
  return testcase;
}

Json describe_judged(const OjRequest& oj, const Json& judged) {
  if (judged.at("machine_failure") == true) {
    const std::string cause = judged.value("message", "");
    const std::string sign = "the problem's checker.";
    if (!cause.starts_with(sign)) throw protocol::Refusal{"internal", cause};
    return oj_compile_error("checker: " + cause.substr(cause.find(": ") + 2));
  }
  if (judged.at("final_status") == "CE") return oj_compile_error(judged.value("compile_output", ""));
  Json result{{"verdict", "AC"}, {"compile", {{"verdict", "OK"}}}};
  for (std::size_t index = 0; index < oj.testcases.size(); ++index) {
    Json testcase = describe_testcase(oj.testcases[index].id, judged.at("points").at(index));
    if (result["verdict"] == "AC") result["verdict"] = testcase["verdict"];
    result["testcases"].push_back(std::move(testcase));
  }
  return result;
}

Json judge_oj(const Assignment& assignment) {
  const OjRequest oj = read_oj_request(assignment.request);
  const auto is_off = [&](const OjProgram& program) {
    return std::ranges::count(assignment.languages, runtime_id(program.language)) == 0;
  };
  const auto say_off = [&](const OjProgram& program) {
    return "The language " + in_quotes(program.language) +
           " is not available. Use one of: " + replace_all(join(assignment.languages), "python3", "python") +
           ".";
  };
  if (is_off(oj.solution)) return oj_compile_error(say_off(oj.solution));
  if (oj.checker && is_off(*oj.checker)) return oj_compile_error("checker: " + say_off(*oj.checker));

  protocol::Upload files{assignment.daemon};
  for (std::size_t index = 0; index < oj.testcases.size(); ++index) {
    files.add_bytes(std::to_string(index + 1) + ".in", oj.testcases[index].input);
    files.add_bytes(std::to_string(index + 1) + ".ans", oj.testcases[index].expected);
  }
  if (oj.checker) files.add_bytes(checker_file(oj.checker->language), oj.checker->source);
  files.flush();
  return describe_judged(oj, protocol::judge_uploaded(assignment.daemon, oj.problem, oj.solution.source,
                                                      {{"lang", runtime_id(oj.solution.language)},
                                                       {"keep_output", kept_output_bytes}}));
}

StoredResult run_oj(const Assignment& assignment) {
  Json result = is_benchmark_job(assignment.request) ? judge_benchmark_job(assignment) : judge_oj(assignment);
  result["jobId"] = assignment.job.id;
  return {.result = to_text(result), .verdict = result.at("verdict")};
}

std::vector<std::string> check_oj(const RequestFields& request) {
  if (is_benchmark_job(request)) {
    check_benchmark_job(request);
  } else {
    read_oj_request(request);
  }
  return {};
}

Json blank_oj_result(const RequestFields&) {
  return {{"testcases", Json::array()}, {"compile", {{"verdict", "SE"}}}};
}

}  // namespace

const JobKind oj_kind{check_oj, run_oj, blank_oj_result};

}  // namespace judged::gateway
