// open-r1's grader for IOI tasks. The answer, the checker and the manager never enter the program's sandbox.
#include <fmt/core.h>

#include "gateway/dialects/outcomes.hpp"
#include "gateway/dialects/piston.hpp"
#include "protocol/job_check.hpp"

namespace judged::gateway::piston {
namespace {

// By their names within it.
std::vector<File> headers_in(const std::vector<File>& files, const std::string& folder) {
  std::vector<File> headers;
  for (const auto& [path, bytes] : files) {
    if (path.starts_with(folder) && (path.ends_with(".h") || path.ends_with(".hpp")))
      headers.push_back({path.substr(folder.size()), bytes});
  }
  return headers;
}

std::optional<GivenChecker> take_referee(std::vector<File>& files, const std::string& folder,
                                         const std::string& name, const Runtime& runtime) {
  auto code = take_file(files, folder + name);
  if (!code) return std::nullopt;
  return GivenChecker{{runtime.id, std::move(*code), headers_in(files, folder)},
                      "cms",
                      limits_of(std::chrono::seconds{60}, mebibytes(4096))};
}

std::optional<GivenChecker> read_referee(const Fields& config, std::vector<File>& files,
                                         const Runtime& runtime) {
  if (config.choice("task_type", {"Batch", "Communication"}) != "Communication")
    return take_referee(files, "checker/", "checker.cpp", runtime);
  std::optional<GivenChecker> manager = take_referee(files, "graders/", "manager.cpp", runtime);
  if (!manager) throw BadValue{"A task of the type Communication needs graders/manager.cpp"};
  const std::string key = "task_type_parameters_Communication_";
  const Json nested = config.value("task_type_params").is_string()
                          ? parse_request(config.required_text("task_type_params"))
                          : Json::object();
  const Fields parameters = config.over(
      config.has_section("task_type_params") ? config.section("task_type_params") : Fields{nested});
  manager->processes =
      static_cast<int>(parameters.integer(key + "num_processes", 1, most_managed_processes).value_or(1));
  manager->names_pipes = parameters.text(key + "user_io") == "fifo_io";
  return manager;
}

Ruling rule_on_ioi_test(const Job& job, const TestResult& ran) {
  if (ran.verdict == Verdict::IE) throw http::Rejection{500, ran.message};
  if (ran.verdict == Verdict::OK) return {0, ran.output.head, ""};
  if (ran.verdict != Verdict::AC && ran.verdict != Verdict::WA) return ruling_on_failure(ran);
  if (!std::get<GivenTests>(job.work).checker) return ruling_on_output(ran.verdict == Verdict::AC);
  return {0, fmt::format("{:.10g}\n", ran.score / 100), ran.message + "\n"};
}

LiveWork grade_for_ioi(Job job, const GraderLanguage& language, const std::vector<Runtime>& runtimes,
                       const Maxima& maxima) {
  const Runtime& runtime = find_runtime(runtimes, "piston", language.runs_as).value().runtime;
  Source& source = job.source;
  std::vector<File> files = std::exchange(source.files, {});
  const auto config_text = take_file(files, "graders/grader_config.json");
  if (!config_text) throw BadValue{"files must include graders/grader_config.json"};
  const Json config_values = parse_request(*config_text);
  const Fields config{config_values};
  const Limits limits =
      limits_of(time_within(config.required_number("time_limit", 0, 1e9), maxima.run_time),
                memory_within(config.required_number("memory_limit", 0, 1e18), maxima.memory));
  source.language = runtime.id;
  source.options = language.options;
  source.files = headers_in(files, "graders/");
  for (const std::string name : {"grader.cpp", "stub.cpp"}) {
    if (auto code = take_file(files, "graders/" + name)) source.files.push_back({name, std::move(*code)});
  }
  std::string input = take_file(files, "input.txt").value_or("");
  const auto answer = take_file(files, "correct_output.txt");
  std::optional<GivenChecker> referee = read_referee(config, files, runtime);
  if (answer || (referee && referee->processes > 0)) {
    job.work = GivenTests{.tests = {{std::move(input), answer.value_or("")}},
                          .limits = limits,
                          .comparison = "tokens_by_line",
                          .checker = std::move(referee),
                          .kept_output = 2000};
  } else {
    job.work = PlainRun{.input = std::move(input), .limits = limits, .max_output = maxima.output};
  }
  protocol::check_job(job, runtime);
  return [job = std::move(job), name = language.name](const RunJob& run_job) {
    const Result result = run_or_reject(run_job, job);
    return reply_of_grader(name, result, job.source.compile_limits.value(),
                           [&] { return rule_on_ioi_test(job, result.tests.at(0)); });
  };
}

}  // namespace

GraderLanguage ioi_language() {
  return {"cms_ioi", grade_for_ioi, "cms_ioi", {}, "c++", split("-O2 -std=gnu++17 -DEVAL -static")};
}

}  // namespace judged::gateway::piston
