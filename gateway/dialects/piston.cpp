// Piston's API: one call runs a program and waits for it.
#include "gateway/dialects/piston.hpp"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>

#include "base/base64.hpp"
#include "gateway/dialects/outcomes.hpp"
#include "protocol/job_check.hpp"

namespace judged::gateway {
namespace piston {
namespace {

constexpr const char* api_name = "piston";
constexpr std::size_t max_body_bytes = 250U << 20U;

// In Piston's own words, which have no full stop.
[[noreturn]] void refuse(const std::string& message) { throw http::Rejection{400, message}; }

std::string decoded(const Json& file, std::size_t index) {
  const std::string name = fmt::format("files[{}].content", index);
  if (!file.is_object() || !file.contains("content") || !file["content"].is_string())
    refuse(name + " is required as a string");
  const auto& content = file["content"].get_ref<const std::string&>();
  const std::string encoding = Fields{file}.choice("encoding", {"utf8", "base64", "hex"}).value_or("utf8");
  if (encoding == "utf8") return content;
  try {
    return encoding == "hex" ? boost::algorithm::unhex(content) : decode_base64(content).value();
  } catch (const std::exception&) {
    refuse(name + " is not valid " + encoding);
  }
}

struct GivenFiles {
  Source source;
  std::string folder_of_program;
};

GivenFiles read_files(const Json& files) {
  if (!files.is_array()) refuse("files is required as an array");
  Source source{.with_packages = true};
  std::optional<std::string> program;
  for (std::size_t index = 0; index < files.size(); ++index) {
    std::string bytes = decoded(files[index], index);
    const Fields file{files[index]};
    const std::string name = file.text("name").value_or("");
    if (!program && lower_case(file.text("encoding").value_or("utf8")) == "utf8") {
      program = tidy_path(name);
      source.code = std::move(bytes);
    } else {
      source.files.push_back(
          {name.empty() ? fmt::format("file{}.code", index) : tidy_path(name), std::move(bytes)});
    }
  }
  if (!program) refuse("files must include at least one utf8 encoded file");
  const std::size_t slash = program->rfind('/');
  return {std::move(source), slash == std::string::npos ? "" : program->substr(0, slash)};
}

// Nothing if it is left out, or 0, or the -1 that stands for no limit on memory.
std::optional<double> read_limit(const Fields& fields, const std::string& key, double most) {
  if (!fields.has(key)) return std::nullopt;
  if (!fields.has_number(key)) refuse("If specified, " + key + " must be a number");
  const double limit = fields.value(key);
  if (limit == 0 || (limit == -1 && key.ends_with("memory_limit"))) return std::nullopt;
  if (limit > most) refuse(fmt::format("{} cannot exceed the configured limit of {:.0f}", key, most));
  if (limit < 0) refuse(key + " must be non-negative");
  return limit;
}

// `stage` is "compile" or "run".
Limits read_limits(const ApiCall& call, const Fields& fields, const std::string& stage) {
  const Maxima& most = call.services.maxima;
  const double most_ms = 1000 * to_seconds(most.run_time);
  const auto most_bytes = static_cast<double>(most.memory.count);
  const double wall_ms =
      read_limit(fields, stage + "_timeout", most_ms).value_or(call.default_of(stage + "_timeout"));
  const double cpu_ms = read_limit(fields, stage + "_cpu_time", most_ms).value_or(wall_ms);
  return {time_within(cpu_ms / 1000, most.run_time), time_within(wall_ms / 1000, most.run_time),
          memory_within(read_limit(fields, stage + "_memory_limit", most_bytes).value_or(most_bytes),
                        most.memory)};
}

// Those whose runtime is on.
std::vector<GraderLanguage> graders_among(const std::vector<Runtime>& runtimes) {
  std::vector<GraderLanguage> graders = codeforces_languages();
  graders.push_back(ioi_language());
  std::erase_if(graders,
                [&](const auto& grader) { return !find_runtime(runtimes, api_name, grader.runs_as); });
  return graders;
}

LiveWork execution_of(Job job, const ListedRuntime& language, const std::string& folder_of_program) {
  job.source.language = language.runtime.id;
  job.source.options = language.listing.options;
  // The program is compiled at the top, under its runtime's name for it.
  if (job.source.options && !folder_of_program.empty())
    job.source.options->push_back("-I./" + folder_of_program);
  if (std::string& input = std::get<PlainRun>(job.work).input; !input.ends_with('\n')) input += '\n';
  protocol::check_job(job, language.runtime);
  Json reply{{"language", language.listing.names[0]}, {"version", language.runtime.version}};
  return [job = std::move(job), reply,
          is_compiled = language.runtime.is_compiled](const RunJob& run_job) mutable {
    const Result result = run_or_reject(run_job, job);
    if (is_compiled)
      reply["compile"] = describe_stage(compiler_run(result), job.source.compile_limits.value());
    reply["run"] = result.verdict == Verdict::CE
                       ? reply["compile"]
                       : describe_stage(result.tests.at(0), std::get<PlainRun>(job.work).limits);
    return to_text(std::exchange(reply, {}));
  };
}

LiveWork read_execution(const ApiCall& call, const std::vector<Runtime>& runtimes, std::string_view body) {
  const Json request = parse_request(body);
  const Fields fields{request};
  if (!fields.value("language").is_string()) refuse("language is required as a string");
  std::string name = fields.required_text("language");
  GivenFiles files = read_files(fields.value("files"));
  Job job{std::move(files.source), PlainRun{.input = fields.text("stdin").value_or(""),
                                            .arguments = fields.texts("args").value_or(Words{}),
                                            .limits = read_limits(call, fields, "run"),
                                            .max_output = call.services.maxima.output}};
  job.source.compile_limits = read_limits(call, fields, "compile");
  // That package also goes by these two names, and a program must not be handed its answer.
  const bool is_graded = std::ranges::count(job.source.files, "grader_config", &File::path) > 0;
  if (is_graded && is_one_of(name, "python3 c++")) name.insert(0, "cf_");
  if (const auto language = find_runtime(runtimes, api_name, name))
    return execution_of(std::move(job), *language, files.folder_of_program);
  for (const GraderLanguage& grader : graders_among(runtimes)) {
    if (grader.name == name || std::ranges::count(grader.aliases, name) > 0)
      return grader.grade(std::move(job), grader, runtimes, call.services.maxima);
  }
  refuse(fmt::format("{}-{} runtime is unknown", head(name, 100),
                     head(fields.text("version").value_or("*"), 100)));
}

http::Task<http::Response> execute(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  const auto read = [&](std::string_view body) { return read_execution(call, *runtimes, body); };
  LiveWork work = co_await read_request(call, max_body_bytes, read);
  co_return co_await answer_when_done(call, std::move(work));
}

Json describe_runtimes(const std::vector<Runtime>& runtimes) {
  Json list = Json::array();
  for (const Runtime& runtime : runtimes) {
    const auto listed = runtime.apis.find(api_name);
    if (listed == runtime.apis.end()) continue;
    const ApiListing& listing = listed->second;
    list.push_back(
        {{"language", listing.names[0]}, {"version", runtime.version}, {"aliases", listing.aliases}});
    if (!listing.title.empty()) list.back()["runtime"] = listing.title;
  }
  for (const GraderLanguage& grader : graders_among(runtimes)) {
    list.push_back({{"language", grader.name},
                    {"version", graders_version},
                    {"aliases", grader.aliases},
                    {"runtime", grader.package}});
  }
  return list;
}

// Each package's version, by its name.
std::map<std::string, std::string> packages_of(const std::vector<Runtime>& runtimes) {
  std::map<std::string, std::string> packages;
  for (const Json& runtime : describe_runtimes(runtimes))
    packages[runtime.value("runtime", runtime["language"].get<std::string>())] = runtime["version"];
  return packages;
}

http::Task<http::Response> list_runtimes(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  co_return json_response(200, to_text(describe_runtimes(*runtimes)));
}

http::Task<http::Response> list_packages(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  Json list = Json::array();
  for (const auto& [name, version] : packages_of(*runtimes))
    list.push_back({{"language", name}, {"language_version", version}, {"installed", true}});
  co_return json_response(200, to_text(list));
}

// Nothing is ever installed. Set-up scripts call this, and must pass if we have what they want.
http::Task<http::Response> install_package(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  const Json request = parse_request(co_await call.exchange.read_body(1U << 20U));
  const std::string name = Fields{request}.required_text("language");
  const std::string version = Fields{request}.text("version").value_or("*");
  if (!packages_of(*runtimes).contains(name) && !find_runtime(*runtimes, api_name, name))
    throw http::Rejection{404, fmt::format("Requested package {}-{} does not exist", name, version)};
  co_return json_response(200, to_text({{"language", name}, {"version", version}}));
}

http::Task<http::Response> greet(ApiCall&) { co_return json_response(200, R"({"message":"Piston v3.1.1"})"); }

Json explain(const http::Exchange& exchange, const http::Rejection& rejection) {
  return exchange.is_streaming() ? Json{} : Json{{"message", rejection.what()}};
}

// The `status` and `message` of a stage that failed.
std::pair<std::string, std::string> failure_of(const TestResult& ran, const Limits& limits, int return_code) {
  if (ran.verdict == Verdict::TLE) return {"TO", time_limit_message(ran, limits)};
  if (ran.verdict == Verdict::OLE && ran.error.total > ran.output.total)
    return {"EL", "stderr length exceeded"};
  if (ran.verdict == Verdict::OLE) return {"OL", "stdout length exceeded"};
  if (return_code < 0) return {"SG", fmt::format("Caught fatal signal {}", -return_code)};
  return {"RE", fmt::format("Exited with error status {}", return_code)};
}

}  // namespace

Json describe_stage(const TestResult& ran, const Limits& limits) {
  using std::chrono::milliseconds;
  const int code = ran.verdict == Verdict::OK || ran.verdict == Verdict::RE ? return_code_of(ran) : -SIGKILL;
  const std::string errors = errors_with_cause(ran);
  Json stage{{"stdout", ran.output.head},
             {"stderr", errors},
             {"output", ran.output.head + errors},
             {"code", code < 0 ? Json{} : Json(code)},
             {"signal", code < 0 ? Json(signal_name(-code)) : Json{}},
             {"status", nullptr},
             {"message", nullptr},
             {"cpu_time", std::chrono::round<milliseconds>(ran.cpu).count()},
             {"wall_time", std::chrono::round<milliseconds>(ran.wall).count()},
             {"memory", ran.memory.count}};
  if (ran.verdict != Verdict::OK) std::tie(stage["status"], stage["message"]) = failure_of(ran, limits, code);
  return stage;
}

Result run_or_reject(const RunJob& run_job, const Job& job) {
  Result result = run_job(job);
  if (result.failure) throw http::Rejection{500, result.failure->message};
  return result;
}

}  // namespace piston

Dialect piston_dialect() {
  Dialect dialect{.routes = {{"GET", "/", piston::greet, Admission::anyone}},
                  .explain = piston::explain,
                  .forgives_stray_slashes = true,
                  .name = piston::api_name,
                  .defaults = {{"compile_timeout", 10'000}, {"run_timeout", 3000}}};
  for (const std::string prefix : {"/api/v2", "/api/v2/piston"}) {
    dialect.routes.insert(dialect.routes.end(), {{"POST", prefix + "/execute", piston::execute},
                                                 {"GET", prefix + "/runtimes", piston::list_runtimes},
                                                 {"GET", prefix + "/packages", piston::list_packages},
                                                 {"POST", prefix + "/packages", piston::install_package}});
  }
  return dialect;
}

}  // namespace judged::gateway
