#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace judged::gateway {

inline const std::string oj_type = "oj";
inline const std::string match_type = "botzone";

// What ties a job's callbacks and spans to the request that brought it. Each may be empty.
struct Correlation {
  std::string request_id;
  std::string traceparent;
  std::string tracestate;
};

struct StoredJob {
  std::string id;
  std::string type;
  std::string request;  // the caller's JSON, already checked
  Correlation correlation;
  std::string finish_url;  // empty if nobody is to be told
  Micros accepted_at{};    // since 1970
  int interruptions{};     // how often a process died while judging it
};

struct StoredResult {
  std::string body;                               // of the finish callback
  std::string label;                              // its verdict in Botzone's words, for metrics and spans
  std::string failed_reason;                      // empty unless the judge itself failed
  std::map<std::string, std::string> globaldata;  // new values, by bot id
};

struct JobStatus {
  std::string type;
  std::string state;  // waiting, active, completed or failed
  Micros finished_at{};
  std::string failed_reason;
  std::string result;
};

// Its body is the job's result.
struct OwedCallback {
  std::string job_id;
  std::string url;
  Correlation correlation;
  int failures{};
};

struct QueueDepth {
  std::size_t waiting{};
  std::size_t active{};
  std::size_t owed_callbacks{};
};

struct NodeLoad {
  std::size_t workers{};  // for oj jobs; none while its daemon is down
  std::size_t active{};
  bool draining{};
};

struct NodeStatus {
  std::string name;
  NodeLoad load;
  std::chrono::milliseconds silence{};
  bool lost{};  // silent for so long that its jobs are claimed
};

// What is amiss and how to mend it, by a short name.
using StorageAlerts = std::map<std::string, std::string>;

// The store is out of reach for now, which is no job's fault.
struct StoreUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The queue, the results, the callbacks that are owed and `globaldata`. Whatever is taken stays with its
// taker until it is settled or the taker's process dies. Thread-safe. Throws std::runtime_error if storage
// fails.
class JobStore {
 public:
  virtual ~JobStore() = default;

  // False if one of the StoreLimits is reached. Otherwise the job outlasts a crash or a power cut.
  virtual bool add(const StoredJob& job, const std::string& caller) = 0;
  // For a free worker: waits for a job of a type. Callers take turns, and each one's jobs go in order.
  // Nothing once told to stop.
  virtual std::optional<StoredJob> take(const std::string& type, const std::stop_token& stop) = 0;
  // With the job's own count of interruptions.
  virtual void give_back(const StoredJob& job) = 0;
  // Stores the result and globaldata and owes the callback, all or none. False if the job has a result
  // already.
  virtual bool finish(const StoredJob& job, const StoredResult& result) = 0;

  // Waits for a callback that is due. Nothing once told to stop.
  virtual std::optional<OwedCallback> take_callback(const std::stop_token& stop) = 0;
  // Without `retry_after` it is no longer owed; with it, it has one more failure.
  virtual void settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after) = 0;

  // A result that it has told is final: a power cut cannot take it back.
  virtual std::optional<JobStatus> status(const std::string& id) = 0;
  // Never blocks. Nothing if only status() can tell.
  virtual std::optional<JobStatus> status_at_hand(const std::string& /*id*/) { return std::nullopt; }
  // Empty if there is none, or it has expired.
  virtual std::string globaldata(const std::string& bot_id) = 0;
  virtual QueueDepth depth() = 0;
  // Those that share the store. Empty if it is one machine's own.
  virtual std::vector<NodeStatus> nodes() { return {}; }
  // Does not throw.
  virtual StorageAlerts alerts() { return {}; }
};

struct StoreLimits {
  std::size_t queued_jobs = 10'000;
  // The oldest results go first, but none while its callback is owed.
  std::size_t kept_results = 10'000;
  // Of requests, results and globaldata together.
  std::size_t stored_megabytes = 8192;
  Micros globaldata_lifetime = std::chrono::days{7};

  std::size_t stored_bytes() const { return stored_megabytes << 20U; }
  // These two leave room for what may not be dropped: globaldata, and results whose callbacks are owed.
  std::size_t queued_bytes() const { return stored_bytes() / 2; }
  std::size_t kept_result_bytes() const { return stored_bytes() / 8; }
};

}  // namespace judged::gateway
