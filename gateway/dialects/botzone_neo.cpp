// Botzone Neo's judge API: a job is queued, and its result is fetched or sent to a callback.
#include <algorithm>

#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/api/dialect.hpp"

namespace judged::gateway {
namespace botzone_neo {
namespace {

using http::Rejection;

http::Response queue_job(const ApiCall& call, std::string body) {
  StoredJob job{.id = random_token(),
                .request = std::move(body),
                .correlation = call.correlation,
                .accepted_at = time_now()};
  {
    const Json request = parse_request(job.request);
    const Fields fields{request, Fields::Typing::strict};
    job.type = fields.required_choice("type", {oj_type, match_type});
    std::vector<std::string> urls = kind_of(job.type, fields).check(fields);
    job.finish_url = read_callback_url(fields, "finish");
    if (fields.has("callback") && job.finish_url.empty())
      fields.section("callback").reject("finish", "a URL, unless callback is left out");
    if (!job.finish_url.empty()) urls.push_back(job.finish_url);
    for (const std::string& url : urls) refuse_evident_private_address(call.services.guard, url);
  }
  std::string obstacle =
      "The queue is full: the gateway holds as much as --max-queue or --max-stored-mb allows.";
  try {
    if (call.services.store.add(job, call.caller))
      return json_response(202, to_text({{"message", "The job is queued."}, {"jobId", job.id}}));
  } catch (const std::runtime_error& fault) {
    log::warn(std::string{"cannot store a job: "} + fault.what());
    obstacle = "The job could not be stored; the gateway's log has the cause, such as a full disk.";
  }
  throw Rejection{503, obstacle + " Send the job again later.", {{"Retry-After", "5"}}};
}

http::Task<http::Response> submit(ApiCall& call) {
  std::string body =
      co_await call.exchange.read_body(std::min(max_request_bytes, call.services.limits.queued_bytes()));
  co_return co_await call.exchange.off_loop(call.pools.intake,
                                            [&] { return queue_job(call, std::move(body)); });
}

http::Response status_reply(const std::string& id, const std::optional<JobStatus>& job) {
  if (!job) throw Rejection{404, "There is no job " + in_quotes(id) + ", or its result is no longer kept."};
  Json told{{"jobId", id}, {"state", job->state}, {"type", job->type}};
  if (job->result.empty()) return json_response(200, to_text(told));
  told["finishedOn"] = iso_time(job->finished_at);
  if (!job->failed_reason.empty()) told["failedReason"] = job->failed_reason;
  // The result is JSON already, and may be large.
  std::string text = to_text(told);
  text.insert(text.size() - 1, ",\"result\":" + job->result);
  return json_response(200, std::move(text));
}

http::Task<http::Response> status(ApiCall& call) {
  const std::string& id = call.wildcards[0];
  JobStore& store = call.services.store;
  if (const auto unfinished = store.status_at_hand(id)) co_return status_reply(id, unfinished);
  co_return co_await call.exchange.off_loop(call.pools.lookups,
                                            [&] { return status_reply(id, store.status(id)); });
}

}  // namespace
}  // namespace botzone_neo

Dialect botzone_neo_dialect() {
  return {{{"POST", "/v1/judge", botzone_neo::submit}, {"GET", "/v1/judge/*/status", botzone_neo::status}},
          explain_own_error,
          /*forgives_stray_slashes=*/true};
}

}  // namespace judged::gateway
