// The gateway's own calls that wait: /v1/run for one job, and /v1/batch for many. See docs/openapi.json.
#include <list>

#include "gateway/api/waiting.hpp"
#include "protocol/job_check.hpp"
#include "protocol/sample.hpp"

namespace judged::gateway {
namespace own_calls {
namespace {

constexpr std::size_t max_values = 2'000'000;
constexpr std::size_t max_jobs = 10'000;
constexpr std::size_t max_tests = 30'000;
constexpr std::size_t kept_of_each_test = 1024;
// A batch has no more places in the queue at once, so that it cannot fill it.
constexpr std::size_t max_places_of_a_batch = 256;

const Runtime& read_runtime(const Fields& fields, const std::vector<Runtime>& runtimes) {
  const auto found = std::ranges::find(runtimes, runtime_id(fields.required_text("language")), &Runtime::id);
  if (found != runtimes.end()) return *found;
  Words ids;
  for (const Runtime& runtime : runtimes) ids.push_back(runtime.id);
  fields.reject("language", "one of " + join(ids));
}

Source read_program(const Fields& fields, const Runtime& runtime) {
  Source source{.language = runtime.id,
                .code = fields.required_text("source"),
                .options = fields.texts("compilerOptions"),
                .with_packages = true};
  if (!source.options) source.options = usual_options(runtime.id);
  const Fields files = fields.section("files");
  for (const std::string& path : files.all_keys()) source.files.push_back({path, files.required_text(path)});
  return source;
}

Limits read_limits(const Fields& fields, const Maxima& most) {
  const double most_ms = 1000 * to_seconds(most.run_time);
  const auto most_mb = static_cast<std::int64_t>(to_mebibytes(most.memory));
  const double ms = fields.number("timeLimitMs", 1, most_ms).value_or(std::min(10'000.0, most_ms));
  const std::int64_t mb =
      fields.integer("memoryLimitMb", 1, most_mb).value_or(std::min<std::int64_t>(1024, most_mb));
  return limits_of(from_seconds(ms / 1000), mebibytes(static_cast<std::uint64_t>(mb)));
}

GivenTests read_tests(const Fields& fields, const std::vector<Runtime>& runtimes, Limits limits) {
  GivenTests given{.limits = limits,
                   .comparison = fields.text("comparison").value_or("tokens"),
                   .harness = fields.choice("harness", protocol::harnesses).value_or(""),
                   .stop_at_first_failure = fields.flag("stopAtFirstFailure").value_or(false),
                   .kept_output = kept_of_each_test};
  given.check_syntax = given.harness.empty();
  if (const Fields checker = fields.section("checker"); fields.has("checker")) {
    if (fields.has("comparison")) fields.reject("comparison", "left out, as the checker decides");
    given.checker = {read_program(checker, read_runtime(checker, runtimes)), "testlib"};
    checker.refuse_unknown();
  }
  for (const Fields& test : fields.required_sections("tests", max_tests)) {
    given.tests.push_back(read_test(test, max_request_bytes, TestBytes::copy));
    test.refuse_unknown();
  }
  return given;
}

Job read_job(const Fields& fields, const std::vector<Runtime>& runtimes, const Maxima& most) {
  const Runtime& runtime = read_runtime(fields, runtimes);
  Job job{read_program(fields, runtime)};
  const Limits limits = read_limits(fields, most);
  if (fields.has("tests")) {
    job.work = read_tests(fields, runtimes, limits);
  } else {
    job.work = PlainRun{.input = fields.text("stdin").value_or(""),
                        .arguments = fields.texts("args").value_or(Words{}),
                        .limits = limits,
                        .max_output = most.output};
  }
  for (const std::string& key : fields.all_keys()) {
    if (!fields.has(key)) fields.ignore(key);  // null
  }
  fields.refuse_unknown();
  try {
    protocol::check_job(job, runtime);
  } catch (const protocol::Refusal& refusal) {
    throw BadValue{fields.path_of("source") + " cannot be run as it is given. " + refusal.what()};
  }
  return job;
}

Json describe_run(const TestResult& ran) {
  using std::chrono::milliseconds;
  return {{"verdict", ran.verdict},
          {"timeMs", std::chrono::round<milliseconds>(ran.cpu).count()},
          {"wallMs", std::chrono::round<milliseconds>(ran.wall).count()},
          {"memoryKb", to_kibibytes(ran.memory)},
          {"exitCode", ran.exit.code ? Json(*ran.exit.code) : Json{}},
          {"signal", ran.exit.signal.empty() ? Json{} : Json(ran.exit.signal)},
          {"stdout", ran.output.head},
          {"stderr", ran.error.head},
          {"message", ran.message}};
}

std::string carry_out(const Job& job, const RunJob& run_job) {
  const Result result = run_job(job);
  if (const auto& failure = result.failure) {
    if (failure->blame == Failure::Blame::author) throw http::Rejection{422, failure->message};
    throw http::Rejection{503, failure->message, {{"Retry-After", "5"}}};
  }
  const auto unjudged = std::ranges::find(result.tests, Verdict::IE, &TestResult::verdict);
  if (unjudged != result.tests.end()) throw http::Rejection{422, unjudged->message};  // its checker failed
  Json reply{{"verdict", result.verdict}, {"compileOutput", result.compile_output}};
  const auto* given = std::get_if<GivenTests>(&job.work);
  if (given == nullptr) {
    reply["run"] = result.verdict == Verdict::CE ? Json{} : describe_run(result.tests.at(0));
    return to_text(reply);
  }
  reply["total"] = given->tests.size();
  reply["passed"] = std::ranges::count(result.tests, Verdict::AC, &TestResult::verdict);
  Json& tests = reply["tests"] = Json::array();
  if (result.verdict == Verdict::CE) return to_text(reply);
  for (const TestResult& test : result.tests) tests.push_back(describe_run(test));
  return to_text(reply);
}

http::Task<http::Response> run(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  const auto read = [&](std::string_view body) -> LiveWork {
    const Json request = parse_request(body, max_values);
    return std::bind_front(
        carry_out, read_job(Fields{request, Fields::Typing::strict}, *runtimes, call.services.maxima));
  };
  LiveWork work = co_await read_request(call, max_request_bytes, read);
  co_return co_await answer_when_done(call, std::move(work));
}

// Keeps some of its jobs in the live queue, and gives their lines as they end.
class Batch {
 public:
  Batch(ApiCall& call, std::vector<std::shared_ptr<const Job>> jobs) : call_{call}, jobs_{std::move(jobs)} {}

  bool has_begun() const { return queued_ > 0; }
  bool is_done() const { return queued_ == jobs_.size() && places_.empty(); }

  void queue_more() {
    while (queued_ < jobs_.size() && places_.size() < max_places_of_a_batch) {
      auto ticket = try_to_queue(
          call_, [job = jobs_[queued_]](const RunJob& run_job) { return carry_out(*job, run_job); },
          has_begun());
      if (!ticket) return;
      jobs_[queued_].reset();
      places_.emplace_back(queued_++, std::move(ticket));
    }
  }

  http::Task<> send_what_has_ended(WaitingReply& reply) {
    for (auto place = places_.begin(); place != places_.end();) {
      if (!place->second->is_done()) {
        ++place;
        continue;
      }
      // Each is a JSON object, which may be large.
      std::string line = reply_of(*place->second);
      line.pop_back();
      line += ",\"index\":" + std::to_string(place->first) + "}\n";
      co_await reply.send(line);
      place = places_.erase(place);
    }
  }

 private:
  std::string reply_of(LiveQueue::Ticket& ticket) const try {
    return ticket.take_reply();
  } catch (const std::exception&) {
    return to_text(explain_own_error(call_.exchange, rejection_for_current_exception()));
  }

  ApiCall& call_;
  std::shared_ptr<void> open_queue_ = call_.live.keep_open();
  std::vector<std::shared_ptr<const Job>> jobs_;
  std::size_t queued_{};
  std::list<std::pair<std::size_t, std::unique_ptr<LiveQueue::Ticket>>> places_;
};

http::Task<http::Response> batch(ApiCall& call) {
  const Runtimes runtimes = co_await known_runtimes(call);
  const auto read = [&](std::string_view body) {
    const Json request = parse_request(body, max_values);
    const Fields fields{request, Fields::Typing::strict};
    std::vector<std::shared_ptr<const Job>> jobs;
    for (const Fields& job : fields.required_sections("jobs", max_jobs))
      jobs.push_back(std::make_shared<Job>(read_job(job, *runtimes, call.services.maxima)));
    fields.refuse_unknown();
    return jobs;
  };
  auto jobs = co_await read_request(call, max_request_bytes, read);
  Batch work{call, std::move(jobs)};
  work.queue_more();
  if (!work.has_begun()) throw queue_is_full();
  WaitingReply reply{call.exchange, {200, {{"Content-Type", "application/x-ndjson"}}}, "\n"};
  while (!work.is_done()) {
    co_await reply.wait(std::chrono::milliseconds{200});
    co_await work.send_what_has_ended(reply);
    work.queue_more();
  }
  co_return http::Response{.body = "{\"done\":true}\n"};
}

}  // namespace
}  // namespace own_calls

Dialect own_calls_dialect() {
  return {.routes = {{"POST", "/v1/run", own_calls::run}, {"POST", "/v1/batch", own_calls::batch}},
          .explain = explain_own_error,
          .forgives_stray_slashes = true,
          .name = "run"};
}

}  // namespace judged::gateway
