#include "gateway/live/daemon_line.hpp"

#include "base/time.hpp"
#include "gateway/jobs/capacity.hpp"
#include "protocol/run_job.hpp"

namespace judged::gateway {
namespace {

constexpr int tries_of_a_live_job = 3;

Result machine_failure(const std::string& message) {
  return {.failure = Failure{Failure::Blame::machine, message}};
}

}  // namespace

bool Outage::is_worth_waiting(const std::string& cause, Micros call_accepted_at) {
  const std::lock_guard lock{mutex_};
  const Micros now = time_now();
  // While nobody looked, the daemon may have come and gone.
  if (!since_ || now - std::exchange(last_seen_, now) > longest_ + std::chrono::seconds{1}) {
    since_ = last_seen_ = now;
    log::warn("calls wait: " + cause);
  }
  return now - std::max(*since_, call_accepted_at) < longest_;
}

void Outage::ends() {
  const std::lock_guard lock{mutex_};
  since_.reset();
}

Result DaemonLine::run(const Job& job, const std::string& owner, Micros accepted_at,
                       const std::stop_token& stop) {
  for (int tries = 0; !stop.stop_requested(); pause(std::chrono::milliseconds{100}, stop)) {
    if (const auto cause = connect()) {
      if (outage_.is_worth_waiting(*cause, accepted_at)) continue;
      return machine_failure(
          "judged is down, or refuses the gateway's jobs. The gateway's log has the cause.");
    }
    std::optional<Result> result = try_once(job, owner, stop);
    if (!result || stop.stop_requested()) continue;
    if (!result->failure || result->failure->blame == Failure::Blame::author) return std::move(*result);
    log::warn("a call's job failed: " + result->failure->message);
    if (++tries == tries_of_a_live_job) return std::move(*result);
  }
  daemon_.reset();
  throw std::runtime_error{"its caller has left"};
}

std::optional<std::string> DaemonLine::connect() try {
  if (daemon_ && daemon_->is_ready()) return std::nullopt;
  daemon_.reset();
  daemon_workers_ = ask_capacity(socket_).workers;
  daemon_.emplace(socket_);
  outage_.ends();
  return std::nullopt;
} catch (const std::exception& fault) {
  return fault.what();
}

std::optional<Result> DaemonLine::try_once(const Job& job, const std::string& owner,
                                           const std::stop_token& stop) try {
  protocol::Client& daemon = daemon_.value();
  const std::stop_callback hang_up{stop, [&] { daemon.interrupt(); }};
  return protocol::run_job(daemon, job, owner);
} catch (const protocol::Refusal& refusal) {
  daemon_.reset();  // it hangs up after some refusals
  if (refusal.code() == "busy") return std::nullopt;
  if (refusal.code() == "bad_request" || refusal.code() == "too_large") throw;
  return machine_failure(refusal.what());
} catch (const protocol::Unreachable&) {
  daemon_.reset();
  return machine_failure("judged went down while it ran this job.");
}

}  // namespace judged::gateway
