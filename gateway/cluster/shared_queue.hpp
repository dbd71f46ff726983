#pragma once

#include <functional>

#include "gateway/redis/client.hpp"

namespace judged::gateway {

// One node's calls on the keys that queue.lua keeps. Thread-safe. Throws StoreUnavailable.
class SharedQueue {
 public:
  using Millis = std::chrono::milliseconds;

  // Throws std::invalid_argument if this Redis is unfit to hold jobs.
  SharedQueue(Redis& redis, std::string node, const StoreLimits& limits, Millis claim_time);

  bool add_all(std::span<const StoredJob> jobs, const std::string& caller);
  // The waiting job whose turn it is, if one comes within `wait`.
  std::optional<StoredJob> read(const std::string& type, Millis wait);
  // A job whose node has been silent for the claim time.
  std::optional<StoredJob> claim(const std::string& type, int most_interruptions);
  void give_back(const StoredJob& job);
  // With `keep_callback`, the callback that is now owed starts out as this node's.
  bool finish(const StoredJob& job, const StoredResult& result, bool keep_callback);
  bool remove(const std::string& id, JobStage stage);
  // The ids of jobs that are awaited here and that other nodes have finished, if any come within `wait`.
  std::vector<std::string> ended_elsewhere(Millis wait);

  std::optional<OwedCallback> take_callback();
  void settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after);

  // Renews the hold on these jobs and callbacks.
  void heartbeat(const NodeLoad& load, const std::vector<std::string>& jobs,
                 const std::vector<std::string>& callbacks);
  void leave(const std::vector<std::string>& unsent_callbacks);

  std::optional<JobStatus> status(const std::string& id);
  JobPage submissions(std::size_t skipped, std::size_t most);
  std::string globaldata(const std::string& bot_id);
  QueueDepth depth();
  std::vector<NodeStatus> nodes();

 private:
  RedisReply step(const RedisCommand& arguments);
  // Creates the consumer group if it is missing, as in a new Redis or one that restarted without its data.
  RedisReply with_group(const std::string& type, const std::function<RedisReply()>& ask);

  Redis& redis_;
  std::string node_;
  StoreLimits limits_;
  Millis claim_time_;
  RedisScript adding_;
  RedisScript working_;  // runs in a full Redis too, or it could never empty
  bool had_groups_{};
};

}  // namespace judged::gateway
