#pragma once

#include <condition_variable>
#include <deque>
#include <set>
#include <thread>

#include "gateway/cluster/shared_queue.hpp"

namespace judged::gateway {

// The store of one node in a cluster. What it has taken stays its own while its heartbeats reach Redis.
class ClusterNode final : public JobStore {
 public:
  ClusterNode(Redis& redis, const StoreLimits& limits, std::chrono::milliseconds claim_time);
  ~ClusterNode() override;

  bool add_all(std::span<const StoredJob> jobs, const std::string& caller) override {
    return queue_.add_all(jobs, caller);
  }
  std::optional<StoredJob> take(const std::string& type, const std::stop_token& stop) override;
  void give_back(const StoredJob& job) override;
  bool finish(const StoredJob& job, const StoredResult& result) override;
  bool remove(const std::string& id, JobStage stage) override { return queue_.remove(id, stage); }
  std::optional<OwedCallback> take_callback(const std::stop_token& stop) override;
  void settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after) override;
  std::optional<JobStatus> status(const std::string& id) override { return queue_.status(id); }
  JobPage submissions(std::size_t skipped, std::size_t most) override {
    return queue_.submissions(skipped, most);
  }
  std::string globaldata(const std::string& bot_id) override { return queue_.globaldata(bot_id); }
  QueueDepth depth() override { return queue_.depth(); }
  std::vector<NodeStatus> nodes() override { return queue_.nodes(); }
  StorageAlerts alerts() override;

  const std::string& name() const { return name_; }
  // Takes no further job or other node's callback. True once it holds no job.
  bool drain();

 private:
  using Clock = std::chrono::steady_clock;

  // Of a type's free workers, one at a time asks Redis, so connections do not grow with workers.
  struct Lane {
    std::size_t free_workers{};
    bool asking{};
    Clock::time_point next_claim;
    std::condition_variable_any turn;
  };
  struct HeldJob {
    std::string type;
    int interruptions{};
  };

  // Unlocks while it waits.
  std::optional<StoredJob> ask_for_job(const std::string& type, std::unique_lock<std::mutex>& lock,
                                       const std::stop_token& stop);
  void beat();
  void announce_other_nodes_endings(const std::stop_token& stop);
  void check_memory();
  void note_fault(const std::exception& fault);

  std::string name_;
  std::chrono::milliseconds beat_interval_;
  Redis& redis_;
  SharedQueue queue_;
  Clock::time_point next_memory_check_;  // used by the heart alone

  std::mutex mutex_;
  std::map<std::string, Lane> lanes_;    // by type
  std::map<std::string, HeldJob> jobs_;  // by id
  std::set<std::string> callbacks_;
  std::deque<OwedCallback> fresh_callbacks_;
  std::condition_variable_any callback_owed_;
  Clock::time_point next_callback_poll_;
  bool draining_{};
  int beats_in_a_row_{};
  Clock::time_point last_beat_;
  Clock::time_point quiet_until_;
  std::string memory_shortage_;
  std::jthread heart_;
  std::jthread announcer_;
};

}  // namespace judged::gateway
