#include "gateway/telemetry/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <mutex>

namespace judged::gateway {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;

struct Metrics::Impl {
  template <class Builder>
  auto family(Builder builder, const std::string& name, const std::string& help)
      -> decltype(builder.Register(std::declval<prometheus::Registry&>())) {
    return builder.Name("botzone_" + name).Help(help).Register(registry);
  }
  Family<Counter>& counters(const std::string& name, const std::string& help) {
    return family(prometheus::BuildCounter(), name, help);
  }
  Family<Histogram>& histograms(const std::string& name, const std::string& help) {
    return family(prometheus::BuildHistogram(), name, help);
  }
  Gauge& gauge(const std::string& name, const std::string& help) {
    return family(prometheus::BuildGauge(), name, help).Add({});
  }

  struct DaemonCounter {
    Counter& counter;
    std::size_t last{};

    void follow(std::size_t total) {
      counter.Increment(static_cast<double>(total >= last ? total - last : total));
      last = total;
    }
  };

  prometheus::Registry registry;
  Histogram::BucketBoundaries milliseconds{5, 10, 25, 50, 100, 250, 500, 1e3, 2500, 5e3, 1e4, 3e4, 6e4, 3e5};
  Family<Counter>& jobs = counters("judge_requests_total", "Finished jobs");
  Family<Counter>& rejections = counters("rejected_requests_total", "Requests answered with an error");
  Family<Counter>& callbacks = counters("callbacks_total", "Tries to send a callback");
  Family<Histogram>& durations = histograms("judge_duration_ms", "From a job's start to its end");
  Family<Histogram>& waits = histograms("queue_wait_ms", "From a job's acceptance to its start");
  Gauge& matches = gauge("active_matches", "Matches in play");
  Gauge& waiting = gauge("queue_depth", "Jobs that wait for a worker");
  Gauge& active = gauge("active_jobs", "Jobs being judged");
  Gauge& owed = gauge("callbacks_owed", "Finish callbacks not yet delivered");
  std::mutex cache_mutex;
  DaemonCounter hits{counters("compile_cache_hits_total", "Programs that needed no compiling").Add({})};
  DaemonCounter misses{counters("compile_cache_misses_total", "Programs that were compiled").Add({})};
};

Metrics::Metrics() : impl_{std::make_unique<Impl>()} {
  // A family without members is not shown at all.
  for (const std::string& type : {oj_type, match_type}) {
    impl_->jobs.Add({{"type", type}, {"verdict", "SE"}});
    for (auto* family : {&impl_->durations, &impl_->waits})
      family->Add({{"type", type}}, impl_->milliseconds);
  }
}

Metrics::~Metrics() = default;

void Metrics::job_finished(const std::string& type, const std::string& verdict, Micros waited, Micros took) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  impl_->jobs.Add({{"type", type}, {"verdict", verdict}}).Increment();
  impl_->waits.Add({{"type", type}}, impl_->milliseconds).Observe(Milliseconds{waited}.count());
  impl_->durations.Add({{"type", type}}, impl_->milliseconds).Observe(Milliseconds{took}.count());
}

void Metrics::request_rejected(int status) {
  impl_->rejections.Add({{"status", std::to_string(status)}}).Increment();
}

void Metrics::callback_tried(bool delivered) {
  impl_->callbacks.Add({{"result", delivered ? "delivered" : "failed"}}).Increment();
}

std::shared_ptr<void> Metrics::match_in_play() {
  impl_->matches.Increment();
  return {nullptr, [this](void*) { impl_->matches.Decrement(); }};
}

void Metrics::set_compile_cache(std::size_t hits, std::size_t misses) {
  const std::lock_guard lock{impl_->cache_mutex};
  impl_->hits.follow(hits);
  impl_->misses.follow(misses);
}

std::string Metrics::text(const QueueDepth& depth) {
  impl_->waiting.Set(static_cast<double>(depth.waiting));
  impl_->active.Set(static_cast<double>(depth.active));
  impl_->owed.Set(static_cast<double>(depth.owed_callbacks));
  return prometheus::TextSerializer{}.Serialize(impl_->registry.Collect());
}

}  // namespace judged::gateway
