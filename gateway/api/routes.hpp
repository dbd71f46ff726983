#pragma once

#include "gateway/api/access.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "gateway/store/storage_watch.hpp"

namespace judged::gateway {

// The HTTP API, as openapi.json describes it. Thread-safe.
class Routes {
 public:
  Routes(const JobServices& services, const AccessRules& rules, const StorageWatch& storage,
         const StoreLimits& limits);

  http::Service service();

 private:
  void handle(http::Exchange& exchange);
  std::string explain(const http::Exchange& exchange, const http::Rejection& rejection) const;

  http::Response submit(std::string body, const Correlation& correlation) const;
  http::Response status(const std::string& id) const;
  http::Response cluster() const;
  http::Response health() const;
  http::Response metrics() const;

  const JobServices& services_;
  Access access_;
  const StorageWatch& storage_;
  std::size_t max_job_bytes_;
  http::Clock::time_point started_ = http::Clock::now();
};

}  // namespace judged::gateway
