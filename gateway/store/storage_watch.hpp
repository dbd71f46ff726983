#pragma once

#include <thread>

#include "gateway/store/job_store.hpp"

namespace judged::gateway {

// Logs each trouble of the store and of the state folder's disk, when it begins and when it ends.
class StorageWatch {
 public:
  StorageWatch(JobStore& store, std::string state_folder);

  // What is amiss right now. Thread-safe.
  StorageAlerts alerts() const;

 private:
  void patrol(const std::stop_token& stop) const;

  JobStore& store_;
  std::string state_folder_;
  std::jthread thread_;
};

}  // namespace judged::gateway
