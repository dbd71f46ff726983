#include "gateway/outgoing/callbacks.hpp"

#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/dialects/judge0_codec.hpp"
#include "gateway/host/pause.hpp"
#include "http/client.hpp"

namespace judged::gateway {

using namespace std::chrono_literals;

std::optional<std::chrono::seconds> callback_retry_delay(int earlier_failures) {
  constexpr int quick_retries = 3;
  if (earlier_failures < quick_retries) return 1s * (1 << earlier_failures);
  if (earlier_failures >= callback_retries) return std::nullopt;
  return std::min<std::chrono::seconds>(1min * (1 << (earlier_failures - quick_retries)), 1h);
}

void refuse_evident_private_address(const http::AddressGuard& guard, const std::string& url) try {
  const http::Url parsed = http::Url::parse(url);
  if (auto addresses = http::evident_addresses(parsed.host); !addresses.empty())
    guard.permitted(parsed, std::move(addresses));
} catch (const http::ForbiddenAddress& fault) {
  throw BadValue{std::string{fault.what()} + ". A callback or webhook there needs --allow-callback."};
}

Callbacks::Callbacks(JobStore& store, const http::AddressGuard& guard, std::string token, Metrics& metrics,
                     Tracer& tracer)
    : store_{store},
      guard_{guard},
      token_{std::move(token)},
      metrics_{metrics},
      tracer_{tracer},
      taker_{[this](const std::stop_token& stop) { take_owed(stop); }} {}

Callbacks::Updates Callbacks::updates_for(const StoredJob& job, const std::string& url) {
  constexpr std::size_t max_queued_update_bytes = 256U << 20U;
  struct Receiver {
    OwedCallback target;
    Micros last_time_out{};
  };
  const auto receiver = std::make_shared<Receiver>(Receiver{{job.id, url, job.correlation}});
  return [this, receiver, host = http::Url::parse(url).authority](std::string body) {
    if (queued_update_bytes_ > max_queued_update_bytes) return;
    queued_update_bytes_ += body.size();
    lanes_.add(
        host, receiver->target.job_id, [this, receiver, body = std::move(body), queued_at = time_now()] {
          // Those that queued behind a time-out are dropped, or the finish callback would wait for
          // each in turn.
          if (queued_at > receiver->last_time_out && send(receiver->target, body, match_type).timed_out)
            receiver->last_time_out = time_now();
          queued_update_bytes_ -= body.size();
        });
  };
}

void Callbacks::take_owed(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      while (const auto owed = store_.take_callback(stop)) {
        try {
          lanes_.add(http::Url::parse(owed->url).authority, owed->job_id,
                     [this, callback = *owed] { deliver(callback); });
        } catch (const std::exception&) {
          put_off(*owed);  // or its lease would be renewed for ever
          throw;
        }
      }
    } catch (const std::exception& fault) {
      log::warn(std::string{"cannot read the callbacks that are owed: "} + fault.what());
      pause(1s, stop);
    }
  }
  stopping_.request_stop();
}

void Callbacks::deliver(const OwedCallback& callback) try {
  if (stopping_.stop_requested()) return;
  const Micros start = time_now();
  const Attempt attempt = tell_result(callback);
  if (!attempt.fault.empty() && stopping_.stop_requested()) return;
  std::optional<Micros> delay;
  std::string outlook = "giving up";
  if (const auto seconds = callback_retry_delay(callback.failures); seconds && attempt.worth_repeating) {
    delay = *seconds;
    outlook = "next try in " + std::to_string(seconds->count()) + " s";
  }
  store_.settle_callback(callback, delay);
  const std::string host = http::Url::parse(callback.url).authority;
  tracer_.record_step(callback.job_id, callback.correlation,
                      {"callback", start, time_now(), {{"server.address", host}}, attempt.fault});
  if (attempt.fault.empty()) return;
  log::warn("job " + callback.job_id + ": the callback to " + host + " failed: " + attempt.fault + "; " +
            outlook);
} catch (const std::exception& fault) {
  log::warn("job " + callback.job_id + ": the callback stays owed: " + fault.what());
  put_off(callback);
}

void Callbacks::put_off(const OwedCallback& callback) try {
  store_.settle_callback(callback, 5s);
} catch (const std::exception& fault) {
  log::warn("job " + callback.job_id + ": the callback's next try cannot be stored: " + fault.what());
}

Callbacks::Attempt Callbacks::tell_result(const OwedCallback& callback) {
  std::optional<JobStatus> job = store_.status(callback.job_id);
  if (!job) return {"its result is gone"};
  const std::string body = job->type == judge0_type ? judge0::callback_body(*job) : std::move(job->result);
  return send(callback, body, job->type);
}

Callbacks::Attempt Callbacks::send(const OwedCallback& callback, std::string_view body,
                                   const std::string& type) {
  if (stopping_.stop_requested()) return {"judge-gateway was stopped", true};
  Attempt attempt;
  try {
    http::Post request{.url = http::Url::parse(callback.url),
                       .headers = tracer_.headers(callback.job_id, callback.correlation),
                       .body = body,
                       .guard = &guard_,
                       .stop = stopping_.get_token()};
    if (type == judge0_type) {
      request.method = "PUT";
    } else if (!token_.empty()) {
      request.headers["Authorization"] = "Bearer " + token_;
    }
    if (const int status = http::send(request).status; status >= 300)
      attempt = {"it answered " + std::to_string(status), status >= 500 || status == 408 || status == 429};
  } catch (const http::ForbiddenAddress& fault) {
    attempt = {std::string{fault.what()} + ", which needs --allow-callback"};
  } catch (const http::TimedOut& fault) {
    attempt = {fault.what(), true, true};
  } catch (const std::exception& fault) {
    attempt = {fault.what(), true};
  }
  metrics_.callback_tried(attempt.fault.empty());
  return attempt;
}

}  // namespace judged::gateway
