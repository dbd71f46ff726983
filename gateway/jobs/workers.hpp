#pragma once

#include <thread>

#include "gateway/jobs/capacity.hpp"
#include "gateway/jobs/job_kind.hpp"

namespace judged::gateway {

// A count of 0 follows from the daemon's workers, once it is up.
struct WorkerCounts {
  std::size_t oj_jobs{};
  std::size_t matches{};
  std::size_t oj_jobs_per_daemon_worker{};
  std::size_t submissions{};  // of Judge0's
  std::size_t submissions_per_daemon_worker{};

  WorkerCounts for_daemon_with(std::size_t workers) const;
};

// Threads that each take one job at a time from the store and have the daemon judge it. Matches have their
// own, as one may wait minutes for a webhook. Destroying them gives their jobs back.
class Workers {
 public:
  Workers(const JobServices& services, WorkerCounts counts);

 private:
  // A worker's connection, which lasts from job to job.
  struct Link {
    explicit Link(const std::string& socket, const std::stop_token& stop);

    protocol::Client daemon;
    std::stop_callback<std::function<void()>> hang_up;
    Capacity capacity;
  };

  void work(const std::string& type, const std::stop_token& stop);
  // Nothing if the job has to be tried again.
  std::optional<StoredResult> attempt(StoredJob& job, std::optional<Link>& link,
                                      const std::stop_token& stop) const;
  void settle(const StoredJob& job, const std::optional<StoredResult>& result, Micros started,
              const std::stop_token& stop) const;

  const JobServices& services_;
  std::jthread foreman_;
};

}  // namespace judged::gateway
