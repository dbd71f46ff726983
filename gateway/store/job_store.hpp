#pragma once

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "gateway/store/endings.hpp"

namespace judged::gateway {

inline const std::string oj_type = "oj";
inline const std::string match_type = "botzone";
inline const std::string judge0_type = "judge0";
inline const std::array job_types{oj_type, match_type, judge0_type};

// A Judge0 submission's id is this and its token. No path can name an id with a slash, so no other route
// finds one, not even on a node of version 0.1.0.
inline const std::string judge0_id_prefix = judge0_type + "/";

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
  bool awaited{};          // its caller hears nothing of it before the result, and watches for that here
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
  std::string request;  // only of a Judge0 submission, until it has a result
};

struct JobPage {
  std::vector<std::string> ids;
  std::size_t total{};  // of all pages
};

enum class JobStage { waiting, finished };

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

  // Adds all of these jobs of one type, or none if one of the StoreLimits would be passed. They then outlast
  // a crash, and a power cut too unless they are awaited.
  virtual bool add_all(std::span<const StoredJob> jobs, const std::string& caller) = 0;
  bool add(const StoredJob& job, const std::string& caller) { return add_all({&job, 1}, caller); }
  // For a free worker: waits for a job of a type. Callers take turns, and each one's jobs go in order.
  // Nothing once told to stop.
  virtual std::optional<StoredJob> take(const std::string& type, const std::stop_token& stop) = 0;
  // With the job's own count of interruptions.
  virtual void give_back(const StoredJob& job) = 0;
  // Stores the result and globaldata and owes the callback, all or none. False if the job has a result
  // already.
  virtual bool finish(const StoredJob& job, const StoredResult& result) = 0;
  // Forgets a job, with any callback that it is owed. False unless it is at that stage.
  virtual bool remove(const std::string& id, JobStage stage) = 0;

  // Waits for a callback that is due. Nothing once told to stop.
  virtual std::optional<OwedCallback> take_callback(const std::stop_token& stop) = 0;
  // Without `retry_after` it is no longer owed; with it, it has one more failure.
  virtual void settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after) = 0;

  // A result that it has told is final: a power cut cannot take it back.
  virtual std::optional<JobStatus> status(const std::string& id) = 0;
  // Never blocks. Nothing if only status() can tell.
  virtual std::optional<JobStatus> status_at_hand(const std::string& /*id*/) { return std::nullopt; }
  // Judge0's submissions, the newest first. `most` is at least 1.
  virtual JobPage submissions(std::size_t skipped, std::size_t most) = 0;
  // Empty if there is none, or it has expired.
  virtual std::string globaldata(const std::string& bot_id) = 0;
  virtual QueueDepth depth() = 0;
  // Those that share the store. Empty if it is one machine's own.
  virtual std::vector<NodeStatus> nodes() { return {}; }
  // Does not throw.
  virtual StorageAlerts alerts() { return {}; }

  // Told of each awaited job that ends. In a cluster that news may be lost, so a watcher also asks at times.
  Endings endings;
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
