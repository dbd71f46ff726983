#pragma once

#include <atomic>
#include <filesystem>

#include "gateway/redis/client.hpp"

namespace judged::gateway {

struct NojListNames {
  std::string tasks = "noj:judge:queue";
  std::string results = "noj:judge:results";
};

struct NojClaim {
  std::string list;  // where the task was
  std::string task;
};

// Neuro OJ's lists in Redis. Thread-safe. Throws StoreUnavailable.
class NojLists {
 public:
  // Results that Redis does not take are kept in `spool`.
  NojLists(Redis& redis, NojListNames names, std::filesystem::path spool);

  std::optional<NojClaim> claim();
  void give_back(const NojClaim& claim);
  void bury(const NojClaim& claim, const std::string& why);
  // Throws only if the spool fails too.
  void deliver(const NojClaim& claim, const std::string& result, const std::stop_token& stop);
  void deliver_spooled();

 private:
  void push_result(const NojClaim& claim, const std::string& result);

  Redis& redis_;
  NojListNames names_;
  std::filesystem::path spool_;
  std::atomic<std::size_t> claims_{};
};

}  // namespace judged::gateway
