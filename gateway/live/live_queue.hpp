#pragma once

#include <condition_variable>
#include <mutex>
#include <semaphore>

#include "base/thread_group.hpp"
#include "gateway/jobs/job_kind.hpp"
#include "gateway/live/daemon_line.hpp"
#include "gateway/store/turns.hpp"

namespace judged::gateway {

// Has the daemon carry out a job, as DaemonLine::run does.
using RunJob = std::function<Result(const Job&)>;
// Runs its jobs one after another, on a thread that may block, and gives the text of the reply.
using LiveWork = std::function<std::string(const RunJob&)>;

struct LiveCall {
  std::string caller;
  std::string type;  // for metrics
  LiveWork work;
  std::function<void()> on_done;
  bool is_rest_of_a_batch{};  // which even a queue that drains takes
};

// The queue of calls whose callers wait for them. Nothing of it is stored. Callers take turns. Thread-safe.
class LiveQueue {
  struct Entry;
  using Place = std::pair<std::int64_t, std::uint64_t>;  // its turn, and its order within that

 public:
  // A place in the queue. Destroying it drops the work, even if that has begun.
  class Ticket {
   public:
    Ticket(LiveQueue& queue, std::shared_ptr<Entry> entry) : queue_{queue}, entry_{std::move(entry)} {}
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    bool is_done() const;
    // Once it is done. Throws what the work threw.
    std::string take_reply();

   private:
    LiveQueue& queue_;
    std::shared_ptr<Entry> entry_;
  };

  LiveQueue(const JobServices& services, Micros longest_outage);
  ~LiveQueue();

  // Null if the queue is full, or drains.
  std::unique_ptr<Ticket> add(LiveCall call);
  QueueDepth depth() const;
  // The queue has not drained for as long as this is held.
  std::shared_ptr<void> keep_open();
  // Takes no further call. Returns whether all have been answered.
  bool drain();
  Micros longest_outage() const { return outage_.longest(); }

 private:
  void serve();
  std::shared_ptr<Entry> take(DaemonLine& line);
  void carry_out(Entry& entry, DaemonLine& line);

  const JobServices& services_;
  Outage outage_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Turns turns_;
  std::uint64_t added_{};
  std::map<Place, std::shared_ptr<Entry>> waiting_;
  std::size_t tickets_{};
  std::size_t kept_open_{};
  std::size_t unsent_bytes_{};
  std::size_t thread_count_{};
  std::size_t busy_threads_{};
  std::size_t daemon_workers_{1};
  bool draining_{};
  bool stopping_{};
  // Putting a large output into JSON takes many times its size.
  std::counting_semaphore<> large_replies_{2};
  ThreadGroup threads_;
};

}  // namespace judged::gateway
