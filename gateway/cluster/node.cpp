#include "gateway/cluster/node.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/digest.hpp"
#include "base/log.hpp"
#include "gateway/host/pause.hpp"
#include "gateway/redis/fitness.hpp"

namespace judged::gateway {
namespace {

using namespace std::chrono_literals;

constexpr int beats_per_claim_time = 5;
// After an outage of Redis every job looks abandoned, until the other nodes have had time for a beat.
constexpr int beats_before_claiming = 3;
// A node claims one such job at a time, so that a job that kills nodes does not take its neighbours along.
constexpr int interruptions_of_a_suspect = 2;
constexpr std::size_t max_held_callbacks = 2000;
constexpr std::chrono::milliseconds longest_redis_wait = 1s;

// New at each start, so that a restarted node is not taken for the holder of its old jobs.
std::string new_node_name() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  return host.data() + ("-" + random_token().substr(0, 8));
}

}  // namespace

ClusterNode::ClusterNode(Redis& redis, const StoreLimits& limits, std::chrono::milliseconds claim_time)
    : name_{new_node_name()},
      beat_interval_{claim_time / beats_per_claim_time},
      redis_{redis},
      queue_{redis, name_, limits, claim_time},
      heart_{[this](const std::stop_token& stop) {
        // The first beat comes once the workers have had a moment to start.
        for (pause(100ms, stop); !stop.stop_requested(); pause(beat_interval_, stop)) beat();
      }},
      announcer_{[this](const std::stop_token& stop) { announce_other_nodes_endings(stop); }} {}

ClusterNode::~ClusterNode() {
  heart_ = {};
  try {
    queue_.leave({callbacks_.begin(), callbacks_.end()});
  } catch (const std::exception& fault) {
    log::warn(std::string{"other nodes will claim what this one held: "} + fault.what());
  }
}

std::optional<StoredJob> ClusterNode::take(const std::string& type, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  Lane& lane = lanes_[type];
  ++lane.free_workers;
  std::optional<StoredJob> job;
  while (!job && lane.turn.wait(lock, stop, [&] { return !lane.asking && !draining_; }) &&
         !stop.stop_requested()) {
    lane.asking = true;
    job = ask_for_job(type, lock, stop);
    lane.asking = false;
    // It may be one that this node lost while it was cut off, and is still judging.
    if (job && !jobs_.emplace(job->id, HeldJob{type, job->interruptions}).second) job.reset();
  }
  --lane.free_workers;
  lane.turn.notify_one();
  return job;
}

std::optional<StoredJob> ClusterNode::ask_for_job(const std::string& type, std::unique_lock<std::mutex>& lock,
                                                  const std::stop_token& stop) {
  Lane& lane = lanes_[type];
  const Clock::time_point now = Clock::now();
  const bool claims = now >= lane.next_claim && beats_in_a_row_ >= beats_before_claiming &&
                      now - last_beat_ < 2 * beat_interval_;
  const bool has_suspect = std::ranges::any_of(
      jobs_, [](const auto& held) { return held.second.interruptions >= interruptions_of_a_suspect; });
  lock.unlock();
  std::optional<StoredJob> job;
  try {
    job = claims ? queue_.claim(type, has_suspect ? interruptions_of_a_suspect - 1 : INT_MAX)
                 : queue_.read(type, std::min(beat_interval_, longest_redis_wait));
    if (claims && job) log::warn("job " + job->id + " is claimed from a silent node");
  } catch (const std::exception& fault) {
    note_fault(fault);
    pause(std::min(beat_interval_, longest_redis_wait), stop);
  }
  lock.lock();
  if (claims && !job) lane.next_claim = now + beat_interval_;
  return job;
}

void ClusterNode::give_back(const StoredJob& job) {
  // First, since another worker of this node may be the next to get it.
  if (const std::lock_guard lock{mutex_}; jobs_.erase(job.id) == 0) return;
  queue_.give_back(job);
}

bool ClusterNode::finish(const StoredJob& job, const StoredResult& result) {
  std::unique_lock lock{mutex_};
  // Sent from here, it follows the match's updates.
  const bool keeps_callback = !job.finish_url.empty() && callbacks_.size() < max_held_callbacks;
  lock.unlock();
  const bool first = queue_.finish(job, result, keeps_callback);
  if (!first) log::warn("job " + job.id + " has ended elsewhere, so this node's result is dropped");
  endings.announce(job.id);
  lock.lock();
  jobs_.erase(job.id);
  if (first && keeps_callback && callbacks_.insert(job.id).second) {
    fresh_callbacks_.push_back({job.id, job.finish_url, job.correlation});
    callback_owed_.notify_one();
  }
  return first;
}

std::optional<OwedCallback> ClusterNode::take_callback(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (!stop.stop_requested()) {
    if (callback_owed_.wait_until(lock, stop, next_callback_poll_,
                                  [&] { return !fresh_callbacks_.empty(); })) {
      OwedCallback owed = std::move(fresh_callbacks_.front());
      fresh_callbacks_.pop_front();
      return owed;
    }
    std::optional<OwedCallback> owed;
    if (!draining_ && beats_in_a_row_ > 0 && callbacks_.size() < max_held_callbacks) {
      lock.unlock();
      try {
        owed = queue_.take_callback();
      } catch (const std::exception& fault) {
        note_fault(fault);
      }
      lock.lock();
    }
    if (!owed) next_callback_poll_ = Clock::now() + std::min(beat_interval_, longest_redis_wait);
    if (owed && callbacks_.insert(owed->job_id).second) return owed;
  }
  return std::nullopt;
}

void ClusterNode::settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after) {
  // First, so that it falls due again if Redis cannot be told.
  if (const std::lock_guard lock{mutex_}; callbacks_.erase(callback.job_id) == 0) return;
  queue_.settle_callback(callback, retry_after);
}

bool ClusterNode::drain() {
  const std::lock_guard lock{mutex_};
  draining_ = true;
  return jobs_.empty() && std::ranges::none_of(lanes_, [](const auto& lane) { return lane.second.asking; });
}

void ClusterNode::beat() try {
  std::unique_lock lock{mutex_};
  NodeLoad load{.workers = lanes_[oj_type].free_workers, .active = jobs_.size(), .draining = draining_};
  std::vector<std::string> jobs;
  for (const auto& [id, held] : jobs_) {
    jobs.push_back(id);
    if (held.type == oj_type) ++load.workers;
  }
  const std::vector<std::string> callbacks{callbacks_.begin(), callbacks_.end()};
  lock.unlock();
  queue_.heartbeat(load, jobs, callbacks);
  check_memory();
  lock.lock();
  const Clock::time_point now = Clock::now();
  // A Redis that stalls fails no call, but delays every node's beats.
  const bool late = now - last_beat_ > beats_before_claiming * beat_interval_;
  beats_in_a_row_ = late ? 1 : std::min(beats_in_a_row_ + 1, beats_before_claiming);
  last_beat_ = now;
} catch (const std::exception& fault) {
  note_fault(fault);
}

void ClusterNode::announce_other_nodes_endings(const std::stop_token& stop) {
  const std::chrono::milliseconds wait = std::min(beat_interval_, longest_redis_wait);
  while (endings.await_watcher(stop)) {
    try {
      for (const std::string& id : queue_.ended_elsewhere(wait)) endings.announce(id);
    } catch (const std::exception& fault) {
      note_fault(fault);
      pause(wait, stop);
    }
  }
}

void ClusterNode::check_memory() {
  if (Clock::now() < next_memory_check_) return;
  next_memory_check_ = Clock::now() + beats_per_claim_time * beat_interval_;
  std::string shortage = redis_memory_shortage(redis_);
  const std::lock_guard lock{mutex_};
  memory_shortage_ = std::move(shortage);
}

StorageAlerts ClusterNode::alerts() {
  const std::lock_guard lock{mutex_};
  if (memory_shortage_.empty()) return {};
  return {{"redis", memory_shortage_ + " Raise its maxmemory: when it is full, new jobs are refused."}};
}

void ClusterNode::note_fault(const std::exception& fault) {
  const std::lock_guard lock{mutex_};
  beats_in_a_row_ = 0;
  if (Clock::now() < quiet_until_) return;
  quiet_until_ = Clock::now() + 10s;
  log::warn(std::string{"jobs wait: "} + fault.what());
}

}  // namespace judged::gateway
