// SandboxFusion's API: /run_code runs a program, and /submit judges a model's completion.
#include "base/base64.hpp"
#include "gateway/api/waiting.hpp"
#include "gateway/dialects/outcomes.hpp"
#include "gateway/dialects/sandbox_fusion_text.hpp"
#include "protocol/job_check.hpp"

namespace judged::gateway {
namespace sandbox_fusion {
namespace {

constexpr const char* api_name = "sandboxfusion";
constexpr std::size_t max_tests = 10'000;
// Of the streams in one reply to /submit. Those of later tests are shortened.
constexpr std::size_t max_whole_stream_bytes = 64U << 20U;

// A name that is not among them is a mistake. One that no runtime claims is this machine's lack.
constexpr std::string_view language_names =
    "python cpp nodejs typescript pytest bash go go_test java junit php csharp sql rust cuda lua R perl D_ut "
    "ruby scala julia kotlin_script jest verilog python_gpu lean swift racket";

// Refuses with 422, and names the field.
class Validation final : public Fields::Origin {
 public:
  void note(const Json&, const std::string&, const std::string&, Use) override {}
  void refuse(const std::string& path, const std::string& found, const std::string& wanted) override {
    throw invalid(path, found.empty() ? "Field required" : "Input should be " + wanted + ", not " + found);
  }

  static http::Rejection invalid(const std::string& path, const std::string& message) {
    http::Rejection rejection{422, message};
    rejection.field = path;
    return rejection;
  }
};

// The language is valid, but this machine does not have it on.
struct LanguageOff : std::runtime_error {
  explicit LanguageOff(const std::string& name)
      : std::runtime_error{"The language " + name + " is not installed on this judge."} {}
};

struct Run {
  Job job;
  bool shows_compiler{};
  std::map<std::string, std::string> fetched_as;  // each path as it was asked for, and as the job has it
};

Json parse_body(std::string_view text) try { return parse_request(text); } catch (const BadValue& fault) {
  throw Validation::invalid("", fault.what());
}

ListedRuntime read_language(const Fields& fields, const std::vector<Runtime>& runtimes) {
  const std::string name = fields.required_text("language");
  if (const auto listed = find_runtime(runtimes, api_name, name)) return *listed;
  throw LanguageOff{fields.required_choice("language", split(language_names))};
}

Limits limits_within(const ApiCall& call, double seconds, double megabytes) {
  const Maxima& most = call.services.maxima;
  const Micros time = time_within(seconds, most.run_time);
  if (megabytes <= 0) megabytes = call.default_of("memory_limit_MB");
  return {time, time, memory_within(megabytes * (1U << 20U), most.memory)};
}

Run run_of(const ApiCall& call, const ListedRuntime& language, std::string code, double compile_seconds,
           PlainRun plain) {
  const Micros compile_time = time_within(compile_seconds, call.services.maxima.run_time);
  plain.max_output = call.services.maxima.output;
  return {.job = {{.language = language.runtime.id,
                   .code = std::move(code),
                   .options = language.listing.options,
                   .compile_limits = Limits{compile_time, compile_time, mebibytes(4096)},
                   .links_files = false,
                   .with_packages = true},
                  std::move(plain)},
          // There, TypeScript is translated as it runs.
          .shows_compiler = language.runtime.is_compiled && language.listing.names[0] != "typescript"};
}

std::vector<File> read_files(const Fields& fields) {
  const Fields given = fields.section("files");
  std::vector<File> files;
  for (const std::string& path : given.all_keys()) {
    if (!given.has(path) || path.find("IGNORE_THIS_FILE") != std::string::npos) continue;
    const Json& content = given.value(path);
    auto bytes = content.is_string() ? decode_base64(content.get_ref<const std::string&>()) : std::nullopt;
    if (!bytes) throw Validation::invalid("files", "The content of " + in_quotes(path) + " must be base64");
    files.push_back({tidy_path(path), std::move(*bytes)});
  }
  return files;
}

// Nothing for a place where a program cannot have left a file.
std::optional<std::string> path_to_fetch(const std::string& asked) {
  constexpr std::string_view workspace = "/workspace/";
  std::string path = tidy_path(asked);
  if (path.starts_with(workspace)) path.erase(0, workspace.size());
  const bool is_outside = path.starts_with('/') && !path.starts_with(scratch_folder);
  if (path.empty() || is_outside || std::ranges::count(split(path, "/"), "..") > 0) return std::nullopt;
  return path;
}

Run read_run(const ApiCall& call, const std::vector<Runtime>& runtimes, std::string_view body) {
  const Json request = parse_body(body);
  Validation validation;
  const Fields fields{request, Fields::Typing::loose, &validation};
  const auto seconds = [&](const std::string& key) {
    return fields.number(key).value_or(call.default_of(key));
  };
  std::string code = fields.required_text("code");
  PlainRun plain{
      .input = fields.text("stdin").value_or(""),
      .limits = limits_within(call, seconds("run_timeout"), fields.number("memory_limit_MB").value_or(0))};
  std::map<std::string, std::string> fetched_as;
  for (const std::string& asked : fields.texts("fetch_files").value_or(Words{})) {
    if (const auto path = path_to_fetch(asked)) plain.fetch.push_back(fetched_as[asked] = *path);
  }
  const ListedRuntime language = read_language(fields, runtimes);
  Run run = run_of(call, language, std::move(code), seconds("compile_timeout"), std::move(plain));
  run.job.source.files = read_files(fields);
  run.fetched_as = std::move(fetched_as);
  protocol::check_job(run.job, language.runtime);
  return run;
}

Json describe_command(const TestResult& ran, Micros time_limit) {
  const bool timed_out = ran.verdict == Verdict::TLE;
  return {{"status", timed_out ? "TimeLimitExceeded" : "Finished"},
          {"execution_time", to_seconds(timed_out ? std::max(ran.wall, time_limit) : ran.wall)},
          {"return_code", timed_out ? Json{} : Json(return_code_of(ran))},
          {"stdout", ran.output.head},
          {"stderr", errors_with_cause(ran)}};
}

Json reply_with(const std::string& status, const std::string& message) {
  return {{"status", status},      {"message", message},           {"compile_result", nullptr},
          {"run_result", nullptr}, {"executor_pod_name", nullptr}, {"files", Json::object()}};
}

Json describe_run(const Run& run, const Result& result) {
  if (result.failure) return reply_with("SandboxError", result.failure->message);
  Json reply = reply_with(result.verdict == Verdict::OK ? "Success" : "Failed", "");
  if (run.shows_compiler || result.verdict == Verdict::CE) {
    reply[run.shows_compiler ? "compile_result" : "run_result"] =
        describe_command(compiler_run(result), run.job.source.compile_limits.value().wall);
  }
  const bool has_run = result.verdict != Verdict::CE;
  if (has_run)
    reply["run_result"] = describe_command(result.tests.at(0), std::get<PlainRun>(run.job.work).limits.wall);
  const std::vector<File>& left = has_run ? result.fetched : run.job.source.files;
  for (const auto& [asked, path] : run.fetched_as) {
    const auto file = std::ranges::find(left, path, &File::path);
    if (file != left.end()) reply["files"][asked] = encode_base64(file->bytes);
  }
  return reply;
}

http::Task<http::Response> run_code(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  const auto read = [&](std::string_view body) -> LiveWork {
    return [run = read_run(call, *runtimes, body)](const RunJob& run_job) {
      return to_text(describe_run(run, run_job(run.job)));
    };
  };
  try {
    LiveWork work = co_await read_request(call, max_request_bytes, read);
    co_return co_await answer_when_done(call, std::move(work));
  } catch (const LanguageOff& fault) {
    co_return json_response(200, to_text(reply_with("SandboxError", fault.what())));
  }
}

struct Submission {
  Json id;
  Run run;
  std::vector<GivenTest> tests;
  bool runs_all{};
  bool shows_whole_cases{};
};

std::vector<GivenTest> read_tests(const Fields& provided) {
  const Json& given = provided.value("test");
  const Json wrapped =
      given.is_string() ? parse_request("{\"test\":" + given.get<std::string>() + "}") : Json{};
  std::vector<GivenTest> tests;
  for (const Fields& test :
       (given.is_string() ? Fields{wrapped} : provided).required_sections("test", max_tests)) {
    tests.push_back({test.required_section("input").required_text("stdin"),
                     test.required_section("output").required_text("stdout")});
  }
  return tests;
}

void refuse_what_is_not_served(const Fields& config) {
  if (config.text("dataset_type").value_or("CommonOJDataset") != "CommonOJDataset")
    throw BadValue{"Only the config.dataset_type CommonOJDataset is served"};
  if (!config.has("provided_data"))
    throw BadValue{"This server has no data sets. Send the tests in config.provided_data.test"};
  if (!config.has("language")) throw BadValue{"config.language is missing. Name the completion's language"};
  if (config.has("custom_extract_logic"))
    throw BadValue{"config.custom_extract_logic is not run. Take the code out before you send it"};
}

Submission read_submission(const ApiCall& call, const std::vector<Runtime>& runtimes, std::string_view body) {
  const Json request = parse_body(body);
  Validation validation;
  const Fields fields{request, Fields::Typing::loose, &validation};
  fields.required_text("id");
  const std::string completion = fields.required_text("completion");
  const Fields config = fields.required_section("config");
  refuse_what_is_not_served(config);
  const ListedRuntime language = read_language(config, runtimes);
  const auto seconds = [&](const std::string& key, double otherwise) {
    const double given = config.number(key).value_or(0);
    return given > 0 ? given : otherwise * call.default_of(key);
  };
  Words tags = language.listing.aliases;
  tags.push_back(language.listing.names[0]);
  const bool is_quick = is_one_of(tags.back(), "cpp go java");
  Run run = run_of(call, language, code_in(completion, tags), seconds("compile_timeout", 1),
                   {.limits = limits_within(call, seconds("run_timeout", is_quick ? 1 : 2), 0)});
  protocol::check_job(run.job, language.runtime);
  const Fields extra = config.section("extra");
  return {fields.value("id"), std::move(run), read_tests(config.section("provided_data")),
          extra.flag("run_all_cases") == true, extra.flag("return_full_case") == true};
}

std::string shortened(const std::string& text) {
  constexpr std::size_t each_end = 498;
  if (text.size() <= 1000) return text;
  return std::string{head(text, each_end)} + "..." + std::string{tail(text, each_end)};
}

std::string judge(Submission& submission, const RunJob& run_job) {
  Job& job = submission.run.job;
  Json tests = Json::array();
  bool accepted = true;
  std::size_t stream_bytes = 0;
  std::optional<Result> compile_error;
  for (const GivenTest& test : submission.tests) {
    std::get<PlainRun>(job.work).input = test.input;
    Result result = compile_error ? *compile_error : run_job(job);
    if (result.failure) throw http::Rejection{500, result.failure->message};
    const bool passed =
        result.verdict == Verdict::OK && output_passes(result.tests.at(0).output.head, test.answer);
    if (result.verdict == Verdict::CE) compile_error = result;
    Json ran = describe_run(submission.run, result);
    for (const char* command : {"compile_result", "run_result"}) {
      for (const char* stream : {"stdout", "stderr"}) {
        if (ran[command].is_null()) continue;
        auto& text = ran[command][stream].get_ref<std::string&>();
        if ((stream_bytes += text.size()) > max_whole_stream_bytes) text = shortened(text);
      }
    }
    const bool whole = !passed || submission.shows_whole_cases;
    tests.push_back({{"passed", passed},
                     {"exec_info", std::move(ran)},
                     {"test_info",
                      {{"input", {{"stdin", whole ? test.input : shortened(test.input)}}},
                       {"output", {{"stdout", whole ? test.answer : shortened(test.answer)}}}}}});
    accepted = accepted && passed;
    if (!accepted && !submission.runs_all) break;
  }
  return to_text({{"id", submission.id},
                  {"accepted", accepted},
                  {"extracted_code", job.source.code},
                  {"full_code", nullptr},
                  {"test_code", nullptr},
                  {"tests", std::move(tests)},
                  {"extracted_type", nullptr},
                  {"extra", nullptr}});
}

http::Task<http::Response> submit(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  const auto read = [&](std::string_view body) -> LiveWork {
    return [submission = read_submission(call, *runtimes, body)](const RunJob& run_job) mutable {
      return judge(submission, run_job);
    };
  };
  LiveWork work = co_await read_request(call, max_request_bytes, read);
  co_return co_await answer_when_done(call, std::move(work));
}

http::Task<http::Response> ping(ApiCall&) { co_return json_response(200, "\"pong\""); }

http::Task<http::Response> not_served(ApiCall&) {
  throw http::Rejection{404, "Of SandboxFusion's routes, this server has /run_code, /submit and /v1/ping."};
  co_return http::Response{};
}

Json explain(const http::Exchange&, const http::Rejection& rejection) {
  if (rejection.status != 422) return {{"detail", rejection.what()}};
  Json place = Json::array({"body"});
  for (const std::string& part : split(rejection.field, ".[]")) place.push_back(part);
  const bool is_missing = std::string_view{rejection.what()} == "Field required";
  return {{"detail", Json::array({{{"type", is_missing ? "missing" : "value_error"},
                                   {"loc", std::move(place)},
                                   {"msg", rejection.what()}}})}};
}

}  // namespace
}  // namespace sandbox_fusion

Dialect sandbox_fusion_dialect() {
  Dialect dialect{.routes = {{"POST", "/run_code", sandbox_fusion::run_code},
                             {"POST", "/submit", sandbox_fusion::submit},
                             {"GET", "/v1/ping", sandbox_fusion::ping, Admission::anyone}},
                  .explain = sandbox_fusion::explain,
                  .forgives_stray_slashes = true,
                  .name = sandbox_fusion::api_name,
                  .defaults = {{"compile_timeout", 10}, {"run_timeout", 10}, {"memory_limit_MB", 4096}},
                  .try_again_status = 504};  // verl gives up on any other
  for (const char* path : {"/run_jupyter", "/list_ids", "/get_prompts", "/get_prompt_by_id", "/get_metrics",
                           "/get_metrics_function"})
    dialect.routes.push_back({"POST", path, sandbox_fusion::not_served});
  dialect.routes.push_back({"GET", "/list_datasets", sandbox_fusion::not_served});
  return dialect;
}

}  // namespace judged::gateway
