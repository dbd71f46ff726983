// The routes that take submissions.
#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/api/waiting.hpp"
#include "gateway/dialects/judge0_request.hpp"
#include "gateway/dialects/judge0_routes.hpp"

namespace judged::gateway::judge0 {
namespace {

// News of an ending on another node is lost if Redis is.
constexpr std::chrono::seconds between_unprompted_lookups{5};

// A version 4 UUID.
std::string new_token() {
  std::string token = random_token();
  token[12] = '4';
  token[16] = std::string_view{"89ab"}[std::stoul(token.substr(16, 1), nullptr, 16) % 4];
  for (const std::size_t place : {20U, 16U, 12U, 8U}) token.insert(place, "-");
  return token;
}

std::string token_of(const StoredJob& job) { return job.id.substr(judge0_id_prefix.size()); }

StoredJob stored_job_of(Submission submission, const ApiCall& call) {
  submission.token = new_token();
  submission.created_at = time_now();
  return {.id = judge0_id_prefix + submission.token,
          .type = judge0_type,
          .request = encode_record(submission),
          .correlation = call.correlation,
          .finish_url = submission.callback_url.value_or(""),
          .accepted_at = submission.created_at};
}

[[noreturn]] void refuse_for_now(const std::string& message) {
  throw http::Rejection{503, message, {{"Retry-After", "1"}}};
}

void enqueue(const ApiCall& call, std::span<const StoredJob> jobs) {
  try {
    if (call.services.store.add_all(jobs, call.caller)) return;
  } catch (const std::runtime_error& fault) {
    log::warn(std::string{"cannot store a submission: "} + fault.what());
    refuse_for_now("the submission could not be stored; the gateway's log has the cause");
  }
  refuse_for_now("queue is full");
}

// A submission whose caller waits. If that leaves, nobody knows its token, so it is dropped unless it has a
// callback.
class AwaitedSubmission {
 public:
  AwaitedSubmission(ApiCall& call, View view) : call_{call}, view_{std::move(view)} {}
  AwaitedSubmission(const AwaitedSubmission&) = delete;
  AwaitedSubmission& operator=(const AwaitedSubmission&) = delete;

  ~AwaitedSubmission() {
    if (!may_drop_) return;
    watch_->request_stop();
    call_.pools.intake.post([&store = call_.services.store, id = judge0_id_prefix + token_] {
      try {
        store.remove(id, JobStage::waiting);
      } catch (const std::exception& fault) {
        log::warn("job " + id + " is kept, though its caller has left: " + fault.what());
      }
    });
  }

  // Blocks. `wake` is the exchange's waker.
  void begin(StoredJob job, const std::function<void()>& wake) {
    token_ = token_of(job);
    watch_ = call_.services.store.endings.watch(job.id, [this, wake] {
      announced_ = true;
      wake();
    });
    if (!watch_) refuse_for_now("the server is stopping");
    job.awaited = true;
    enqueue(call_, {&job, 1});
    may_drop_ = job.finish_url.empty();
  }

  http::Task<http::Response> reply() {
    WaitingReply waiting{call_.exchange, json_response(201, "")};
    std::optional<std::string> text;
    for (auto due = http::Clock::now() + between_unprompted_lookups; !text;) {
      if (!announced_) co_await waiting.wait();
      if (!announced_.exchange(false) && http::Clock::now() < due) continue;
      text = co_await call_.exchange.off_loop(call_.pools.lookups, [this] { return look_up(); });
      due = http::Clock::now() + between_unprompted_lookups;
    }
    may_drop_ = false;
    co_return json_response(201, std::move(*text));
  }

 private:
  // Nothing while there is no result.
  std::optional<std::string> look_up() const try {
    JobStore& store = call_.services.store;
    if (store.status_at_hand(judge0_id_prefix + token_)) return std::nullopt;
    const std::optional<JobStatus> job = store.status(judge0_id_prefix + token_);
    if (!job) return to_text(show_lost(token_, view_));
    if (job->result.empty()) return std::nullopt;
    if (auto text = as_utf8(show(*job, view_))) return text;
    return to_text({{"token", token_}, {"error", not_utf8_message("this submission")}});
  } catch (const StoreUnavailable&) {
    return std::nullopt;
  }

  ApiCall& call_;
  View view_;
  std::string token_;
  bool may_drop_{};
  std::atomic<bool> announced_;
  std::shared_ptr<std::stop_source> watch_;
};

http::Task<std::string> read_submitted(ApiCall& call) {
  // It is stored in base64.
  return call.exchange.read_body(std::min(max_request_bytes, call.services.limits.queued_bytes() / 4 * 3));
}

http::Task<http::Response> create_one(ApiCall& call) {
  std::string body = co_await read_submitted(call);
  const Runtimes runtimes = co_await known_runtimes(call);
  const std::function<void()> wake = call.exchange.waker();
  std::optional<AwaitedSubmission> awaited;
  const auto accept = [&]() -> http::Response {
    const Json parameters = read_parameters(call.exchange.request, std::string{std::move(body)});
    View view = read_view(parameters);
    Faults faults;
    Submission submission =
        read_submission(parameters, view.in_base64, offer_for(call, *runtimes), call.services.guard, faults);
    if (!faults.empty()) return json_response(422, to_text(faults));
    StoredJob job = stored_job_of(std::move(submission), call);
    if (parameter(parameters, "wait") == "true") {
      awaited.emplace(call, std::move(view)).begin(std::move(job), wake);
      return {};
    }
    enqueue(call, {&job, 1});
    return json_response(201, to_text({{"token", token_of(job)}}));
  };
  http::Response response = co_await call.exchange.off_loop(call.pools.intake, accept);
  if (awaited) response = co_await awaited->reply();
  co_return response;
}

http::Response accept_batch(const ApiCall& call, const Json& parameters, const Offer& offer) {
  const auto items = parameters.find("submissions");
  check_batch_size(items != parameters.end() && items->is_array() ? items->size() : 0);
  const bool in_base64 = parameter(parameters, "base64_encoded") == "true";
  std::vector<StoredJob> jobs;
  Json told = Json::array();
  for (const Json& item : *items) {
    Faults faults;
    Submission submission = read_submission(item, in_base64, offer, call.services.guard, faults);
    if (faults.empty()) jobs.push_back(stored_job_of(std::move(submission), call));
    told.push_back(faults.empty() ? Json{{"token", token_of(jobs.back())}} : Json(faults));
  }
  if (!jobs.empty()) enqueue(call, jobs);
  return json_response(jobs.empty() ? 422 : 201, to_text(told));
}

http::Task<http::Response> create_batch(ApiCall& call) {
  const std::string body = co_await read_submitted(call);
  const Runtimes runtimes = co_await known_runtimes(call);
  co_return co_await call.exchange.off_loop(call.pools.intake, [&] {
    return accept_batch(call, read_parameters(call.exchange.request, body), offer_for(call, *runtimes));
  });
}

}  // namespace

std::vector<Route> creating_routes() {
  return {{"POST", "/submissions", create_one}, {"POST", "/submissions/batch", create_batch}};
}

}  // namespace judged::gateway::judge0
