#include "gateway/jobs/workers.hpp"

#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/host/pause.hpp"

namespace judged::gateway {
namespace {

using namespace std::chrono_literals;

constexpr int max_interruptions = 5;
constexpr std::size_t matches_per_daemon_worker = 4;
// Of each type. Every worker keeps a connection, and the daemon allows a user 1,024.
constexpr std::size_t max_default_workers = 256;

StoredResult failed(const StoredJob& job, const Json& request, const std::string& reason, std::string label) {
  const Fields fields{request, Fields::Typing::strict};
  return {.body = to_text(kind_of(job.type, fields).failed_result(job, fields, reason)),
          .label = std::move(label),
          .failed_reason = reason.empty() ? "unknown" : reason};
}

StoredResult system_error(const StoredJob& job, const Json& request, const std::string& reason) {
  log::warn("job " + job.id + " failed: " + reason);
  return failed(job, request, reason, system_error_name);
}

}  // namespace

Json botzone_failure(const StoredJob& job, const Fields& request, const std::string& reason) {
  Json result = kind_of(job.type, request).blank_result(request);
  result.update({{"jobId", job.id}, {"verdict", system_error_name}, {"reason", reason}});
  return result;
}

WorkerCounts WorkerCounts::for_daemon_with(std::size_t workers) const {
  const auto or_default = [&](std::size_t given, std::size_t per_daemon_worker) {
    return given > 0 ? given : std::min(per_daemon_worker * workers, max_default_workers);
  };
  return {.oj_jobs = or_default(oj_jobs, oj_jobs_per_daemon_worker),
          .matches = or_default(matches, matches_per_daemon_worker),
          .submissions = or_default(submissions, submissions_per_daemon_worker)};
}

Workers::Link::Link(const std::string& socket, const std::stop_token& stop)
    : daemon{socket}, hang_up{stop, [this] { daemon.interrupt(); }}, capacity{ask_capacity(daemon)} {}

Workers::Workers(const JobServices& services, WorkerCounts counts)
    : services_{services}, foreman_{[this, counts](const std::stop_token& stop) {
        const auto capacity = await_daemon(services_.socket, stop);
        if (!capacity) return;
        ThreadGroup threads;
        const auto start = [&](const std::string& type, std::size_t count) {
          while (count-- > 0) threads.start([this, type, stop] { work(type, stop); });
        };
        const WorkerCounts wanted = counts.for_daemon_with(capacity->workers);
        start(oj_type, wanted.oj_jobs);
        start(judge0_type, wanted.submissions);
        start(match_type, wanted.matches);
      }} {}

void Workers::work(const std::string& type, const std::stop_token& stop) {
  std::optional<Link> link;
  while (!stop.stop_requested()) {
    try {
      std::optional<StoredJob> job = services_.store.take(type, stop);
      if (!job) return;
      const Micros started = time_now();
      const std::optional<StoredResult> result = attempt(*job, link, stop);
      settle(*job, result, started, stop);
      if (result) continue;
    } catch (const std::exception& fault) {
      log::warn(std::string{"cannot take a job: "} + fault.what());
    }
    link.reset();
    pause(200ms, stop);
    await_daemon(services_.socket, stop);
  }
}

std::optional<StoredResult> Workers::attempt(StoredJob& job, std::optional<Link>& link,
                                             const std::stop_token& stop) const {
  Json request;
  bool begun = false;
  const std::stop_token caller_left = services_.store.endings.departure(job.id);
  try {
    request = parse_request(job.request);
    if (job.interruptions >= max_interruptions)
      return system_error(job, request, "The judge went down each time that it worked on this job.");
    // A daemon that ended while the worker was idle is not this job's doing.
    if (!link || !link->daemon.is_ready()) link.emplace(services_.socket, stop);
    begun = true;
    const std::stop_callback hang_up{caller_left, [&] { link->daemon.interrupt(); }};
    const Fields fields{request, Fields::Typing::strict};
    return kind_of(job.type, fields).run({job, fields, link->daemon, link->capacity.languages, services_});
  } catch (const protocol::Unreachable&) {
    if (caller_left.stop_requested()) return failed(job, request, "Its caller hung up.", "dropped");
    if (begun && !stop.stop_requested()) ++job.interruptions;
    return std::nullopt;
  } catch (const StoreUnavailable&) {
    return std::nullopt;
  } catch (const protocol::Refusal& refusal) {
    if (!begun || refusal.code() == "busy") return std::nullopt;
    return system_error(job, request, refusal.what());
  } catch (const std::exception& fault) {
    return system_error(job, request, fault.what());
  }
}

// A result is held until the store takes it, which a full disk may delay.
void Workers::settle(const StoredJob& job, const std::optional<StoredResult>& result, Micros started,
                     const std::stop_token& stop) const {
  for (;; pause(2s, stop)) {
    try {
      if (!result) return services_.store.give_back(job);
      if (!services_.store.finish(job, *result)) return;
      break;
    } catch (const std::exception& fault) {
      log::warn("job " + job.id + " cannot be stored yet: " + fault.what());
      if (stop.stop_requested()) return;
    }
  }
  const Micros ended = time_now();
  services_.metrics.job_finished(job.type, result->label, started - job.accepted_at, ended - started);
  services_.tracer.record_step(job.id, job.correlation, {"queue", job.accepted_at, started});
  services_.tracer.record_job(job.id, job.correlation,
                              {"judge " + job.type,
                               job.accepted_at,
                               ended,
                               {{"job.id", job.id}, {"job.verdict", result->label}},
                               result->failed_reason});
}

}  // namespace judged::gateway
