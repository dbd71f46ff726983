#include "gateway/live/live_queue.hpp"

#include "base/time.hpp"

namespace judged::gateway {
namespace {

// The calls for one program's tests all wait for its one compile, and other programs must get past them.
constexpr std::size_t threads_per_daemon_worker = 32;
// Each keeps a connection, as the workers of stored jobs do, and the daemon allows a user 1,024.
constexpr std::size_t max_live_threads = 240;
// No call starts while replies of this size wait for their callers to read them.
constexpr std::size_t max_unsent_bytes = 512U << 20U;

bool has_large_output(const Result& result) {
  return !result.tests.empty() &&
         result.tests[0].output.head.size() + result.tests[0].error.head.size() > 1U << 20U;
}

}  // namespace

struct LiveQueue::Entry {
  LiveCall call;
  Place place;
  Micros accepted_at{};
  std::stop_source dropped;
  bool done{};
  std::string reply;
  std::size_t reply_bytes{};
  std::exception_ptr fault;
};

LiveQueue::Ticket::~Ticket() {
  entry_->dropped.request_stop();
  const std::lock_guard lock{queue_.mutex_};
  queue_.waiting_.erase(entry_->place);
  --queue_.tickets_;
  if (queue_.unsent_bytes_ > max_unsent_bytes) queue_.changed_.notify_all();
  queue_.unsent_bytes_ -= entry_->reply_bytes;
}

bool LiveQueue::Ticket::is_done() const {
  const std::lock_guard lock{queue_.mutex_};
  return entry_->done;
}

std::string LiveQueue::Ticket::take_reply() {
  if (entry_->fault) std::rethrow_exception(entry_->fault);
  return std::move(entry_->reply);
}

LiveQueue::LiveQueue(const JobServices& services, Micros longest_outage)
    : services_{services}, outage_{longest_outage} {}

LiveQueue::~LiveQueue() {
  const std::lock_guard lock{mutex_};
  stopping_ = true;
  changed_.notify_all();
}

std::unique_ptr<LiveQueue::Ticket> LiveQueue::add(LiveCall call) {
  const std::lock_guard lock{mutex_};
  if ((draining_ && !call.is_rest_of_a_batch) || tickets_ >= services_.limits.queued_jobs) return nullptr;
  const std::size_t most_threads = std::min(threads_per_daemon_worker * daemon_workers_, max_live_threads);
  while (thread_count_ < std::min(busy_threads_ + waiting_.size() + 1, most_threads)) {
    threads_.start([this] { serve(); });
    ++thread_count_;
  }
  const Place place{turns_.next_for(call.caller), ++added_};
  const auto& entry = waiting_[place] = std::make_shared<Entry>(Entry{std::move(call), place, time_now()});
  ++tickets_;
  changed_.notify_one();
  return std::make_unique<Ticket>(*this, entry);
}

QueueDepth LiveQueue::depth() const {
  const std::lock_guard lock{mutex_};
  return {waiting_.size(), busy_threads_};
}

std::shared_ptr<void> LiveQueue::keep_open() {
  const std::lock_guard lock{mutex_};
  ++kept_open_;
  return {nullptr, [this](void*) {
            const std::lock_guard closing{mutex_};
            --kept_open_;
          }};
}

bool LiveQueue::drain() {
  const std::lock_guard lock{mutex_};
  draining_ = true;
  return tickets_ + kept_open_ == 0;
}

void LiveQueue::serve() {
  DaemonLine line{services_.socket, outage_};
  while (const std::shared_ptr<Entry> entry = take(line)) {
    carry_out(*entry, line);
    std::unique_lock lock{mutex_};
    --busy_threads_;
    if (entry->dropped.stop_requested()) continue;
    entry->done = true;
    unsent_bytes_ += entry->reply_bytes = entry->reply.size();
    lock.unlock();
    entry->call.on_done();
  }
}

std::shared_ptr<LiveQueue::Entry> LiveQueue::take(DaemonLine& line) {
  std::unique_lock lock{mutex_};
  daemon_workers_ = std::max(daemon_workers_, line.daemon_workers());
  changed_.wait(lock, [&] { return stopping_ || (!waiting_.empty() && unsent_bytes_ <= max_unsent_bytes); });
  if (stopping_) return nullptr;
  auto first = waiting_.extract(waiting_.begin());
  turns_.begin(first.key().first);
  ++busy_threads_;
  return std::move(first.mapped());
}

void LiveQueue::carry_out(Entry& entry, DaemonLine& line) {
  const Micros waited = time_now() - entry.accepted_at;
  std::shared_ptr<void> turn_to_encode;
  const RunJob run = [&](const Job& job) {
    turn_to_encode.reset();
    const Micros started = time_now();
    Result result = line.run(job, entry.call.caller, entry.accepted_at, entry.dropped.get_token());
    const std::string label = result.verdict == Verdict::IE ? system_error_name : name_of(result.verdict);
    services_.metrics.job_finished(entry.call.type, label, waited, time_now() - started);
    if (has_large_output(result)) {
      large_replies_.acquire();
      turn_to_encode = {nullptr, [this](void*) { large_replies_.release(); }};
    }
    return result;
  };
  try {
    entry.reply = std::exchange(entry.call.work, nullptr)(run);
  } catch (...) {
    entry.fault = std::current_exception();
  }
}

}  // namespace judged::gateway
