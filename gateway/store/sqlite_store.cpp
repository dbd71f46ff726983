#include "gateway/store/sqlite_store.hpp"

#include <sys/file.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "base/database.hpp"
#include "base/file.hpp"
#include "base/time.hpp"
#include "gateway/store/shared_sync.hpp"
#include "gateway/store/turns.hpp"

namespace judged::gateway {
namespace {

using Row = Database::Row;

// Each takes the file from the version of its index to the next.
// Times are microseconds since 1970. Bodies lie apart, since changing a row rewrites the whole of it.
constexpr std::array migrations{R"(
CREATE TABLE jobs (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  type TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'waiting',
  request_id TEXT NOT NULL,
  traceparent TEXT NOT NULL,
  tracestate TEXT NOT NULL,
  finish_url TEXT NOT NULL,
  accepted_at INTEGER NOT NULL,
  interruptions INTEGER NOT NULL DEFAULT 0,
  body_bytes INTEGER NOT NULL,
  finished_at INTEGER,
  failed_reason TEXT
);
CREATE INDEX queue ON jobs (type, key) WHERE state = 'waiting';
-- The request, and in the end the result.
CREATE TABLE bodies (id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, body BLOB NOT NULL);
-- due_at is null while one is taken.
CREATE TABLE callbacks (id TEXT PRIMARY KEY, due_at INTEGER, failures INTEGER NOT NULL DEFAULT 0);
CREATE INDEX due ON callbacks (due_at);
CREATE TABLE globaldata (bot_id TEXT PRIMARY KEY, written_at INTEGER NOT NULL, value BLOB NOT NULL);
)",
                                R"(
ALTER TABLE jobs ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
-- What stands for a token, and never the token itself.
ALTER TABLE jobs ADD COLUMN caller TEXT NOT NULL DEFAULT '';
UPDATE jobs SET turn = key WHERE finished_at IS NULL;
DROP INDEX queue;
CREATE INDEX queue ON jobs (type, turn, key) WHERE state = 'waiting';
)"};

// A power cut loses at most this many results, none of which anyone has seen. Their jobs are judged again.
constexpr std::size_t max_unsynced_results = 64;

Fd lock_folder(const std::string& folder) {
  Fd lock = open_file(folder, O_RDONLY | O_DIRECTORY);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
    throw std::runtime_error{"another judge-gateway uses " + folder + ". Give this one its own --state"};
  return lock;
}

std::int64_t as_column(std::size_t count) { return static_cast<std::int64_t>(count); }

// Brings the schema up to date, and takes back what the last process had taken. Returns the log's name.
std::string prepare_job_database(Database& database, const std::string& folder) {
  const std::int64_t version = database.number("PRAGMA user_version");
  if (version > std::ssize(migrations))
    throw std::runtime_error{folder +
                             " was written by a newer judge-gateway. Upgrade, or use another --state"};
  database.run_script(
      "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8388608");
  // The version is always written, so this also syncs what the last process left in the log.
  database.durably([&] {
    for (auto step = static_cast<std::size_t>(version); step < migrations.size(); ++step)
      database.run_script(migrations.at(step));
    database.run_script(
        "UPDATE jobs SET state = 'waiting', interruptions = interruptions + 1 WHERE state = 'active';"
        "UPDATE callbacks SET due_at = 0; PRAGMA user_version = " +
        std::to_string(migrations.size()));
  });
  return folder + "/jobs.sqlite-wal";
}

// A commit does not wait for the disk. Whoever is about to tell of one does, and shares that wait with
// others.
class SqliteStore final : public JobStore {
 public:
  SqliteStore(const std::string& folder, const StoreLimits& limits)
      : limits_{limits},
        folder_lock_{lock_folder(folder)},
        database_{folder + "/jobs.sqlite"},
        sync_{prepare_job_database(database_, folder)} {
    database_.run("SELECT id, type, body_bytes, caller, turn FROM jobs WHERE finished_at IS NULL", {},
                  [&](const Row& row) {
                    unfinished_[row.bytes(0)] = {row.bytes(1)};
                    unfinished_bytes_ += static_cast<std::size_t>(row.integer(2));
                    lanes_[row.bytes(1)].turns.recall(row.bytes(3), row.integer(4));
                  });
    for (const std::string& type : job_types) {
      lanes_[type].turns.begin(
          database_.number("SELECT min(turn) FROM jobs WHERE state = 'waiting' AND type = ?", {type}));
    }
    forget_the_old();
    database_.remember_files();
  }

  bool add_all(std::span<const StoredJob> jobs, const std::string& caller) override {
    std::size_t bytes = 0;
    for (const StoredJob& job : jobs) bytes += job.request.size();
    std::unique_lock lock{mutex_};
    if (const std::string loss = database_.loss() + sync_.failure(); !loss.empty()) throw StorageError{loss};
    if (!has_room_for(jobs.size(), bytes)) return false;
    Lane& lane = lanes_.at(jobs.front().type);
    database_.atomically([&] {
      for (const StoredJob& job : jobs) insert(job, caller, lane.turns.next_for(caller));
    });
    const SharedSync::Ticket ticket = sync_.note_commit();
    for (const StoredJob& job : jobs) note_state(job, false);
    unfinished_bytes_ += bytes;
    lock.unlock();
    for (std::size_t left = jobs.size(); left > 0; --left) lane.job_waits.notify_one();
    if (!std::ranges::all_of(jobs, &StoredJob::awaited)) sync_.await(ticket);
    return true;
  }

  std::optional<StoredJob> take(const std::string& type, const std::stop_token& stop) override {
    std::unique_lock lock{mutex_};
    std::optional<StoredJob> job;
    lanes_.at(type).job_waits.wait(lock, stop, [&] { return (job = next_in_turn(type)).has_value(); });
    if (!job || stop.stop_requested()) return std::nullopt;
    database_.run("UPDATE jobs SET state = 'active' WHERE id = ?", {job->id});
    note_state(*job, true);
    ++active_;
    return job;
  }

  void give_back(const StoredJob& job) override {
    const std::lock_guard lock{mutex_};
    if (!is_active(job)) return;
    database_.run("UPDATE jobs SET state = 'waiting', interruptions = ? WHERE id = ?",
                  {std::int64_t{job.interruptions}, job.id});
    note_state(job, false);
    --active_;
    lanes_.at(job.type).job_waits.notify_one();
  }

  bool finish(const StoredJob& job, const StoredResult& result) override {
    const std::lock_guard lock{mutex_};
    if (!is_active(job)) return false;
    std::erase_if(unsynced_results_, [&](const auto& held) { return sync_.covers(held.second); });
    if (unsynced_results_.size() >= max_unsynced_results) sync_.await(sync_.note_commit());
    const std::int64_t now = time_now().count();
    database_.atomically([&] {
      if (is_time_to_forget(result.body.size())) forget_the_old();
      database_.run(
          "UPDATE jobs SET state = ?, finished_at = ?, failed_reason = ?, body_bytes = ? WHERE id = ?",
          {std::string_view{result.failed_reason.empty() ? "completed" : "failed"}, now, result.failed_reason,
           as_column(result.body.size()), job.id});
      database_.run("REPLACE INTO bodies VALUES (?, ?)", {job.id, Database::Blob{result.body}});
      for (const auto& [bot_id, value] : result.globaldata)
        database_.run("REPLACE INTO globaldata VALUES (?, ?, ?)", {bot_id, now, Database::Blob{value}});
      if (!job.finish_url.empty())
        database_.run("INSERT INTO callbacks (id, due_at) VALUES (?, 0)", {job.id});
    });
    unsynced_results_[job.id] = sync_.note_commit();
    if (!result.globaldata.empty()) last_globaldata_ = unsynced_results_[job.id];
    --active_;
    unfinished_bytes_ -= job.request.size();
    finished_bytes_ += result.body.size();
    for (const auto& written : result.globaldata) finished_bytes_ += written.second.size();
    if (!job.finish_url.empty()) callbacks_changed_.notify_all();
    const std::lock_guard changing{unfinished_mutex_};
    unfinished_.erase(job.id);
    endings.announce(job.id);
    return true;
  }

  bool remove(const std::string& id, JobStage stage) override {
    std::unique_lock lock{mutex_};
    const auto unfinished = unfinished_.find(id);
    const bool waits = unfinished != unfinished_.end() && !unfinished->second.active;
    if (stage == JobStage::waiting ? !waits : unfinished != unfinished_.end()) return false;
    std::optional<std::size_t> bytes;
    database_.atomically([&] {
      database_.run("DELETE FROM callbacks WHERE id = ?", {id});
      database_.run("DELETE FROM jobs WHERE id = ? RETURNING body_bytes", {id},
                    [&](const Row& row) { bytes = static_cast<std::size_t>(row.integer(0)); });
    });
    if (!bytes) return false;
    if (waits) {
      unfinished_bytes_ -= *bytes;
      const std::lock_guard changing{unfinished_mutex_};
      unfinished_.erase(unfinished);
    }
    const SharedSync::Ticket ticket = sync_.note_commit();
    lock.unlock();
    sync_.await(ticket);
    return true;
  }

  std::optional<OwedCallback> take_callback(const std::stop_token& stop) override {
    std::unique_lock lock{mutex_};
    const auto next_due = [&] {
      return Micros{database_.number("SELECT coalesce(min(due_at), ?) FROM callbacks", {INT64_MAX})};
    };
    for (Micros due = next_due(); due > time_now() && !stop.stop_requested(); due = next_due()) {
      callbacks_changed_.wait_for(lock, stop, std::min<Micros>(due - time_now(), std::chrono::minutes{1}),
                                  [&] { return next_due() != due; });
    }
    if (stop.stop_requested()) return std::nullopt;
    OwedCallback owed;
    database_.run(
        "SELECT id, finish_url, request_id, traceparent, tracestate, failures FROM callbacks JOIN jobs USING "
        "(id) "
        "WHERE due_at NOT NULL ORDER BY due_at LIMIT 1",
        {}, [&](const Row& row) {
          owed = {row.bytes(0),
                  row.bytes(1),
                  {row.bytes(2), row.bytes(3), row.bytes(4)},
                  static_cast<int>(row.integer(5))};
        });
    database_.run("UPDATE callbacks SET due_at = NULL WHERE id = ?", {owed.job_id});
    return owed;
  }

  void settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after) override {
    const std::lock_guard lock{mutex_};
    if (!retry_after) return database_.run("DELETE FROM callbacks WHERE id = ?", {callback.job_id});
    database_.run("UPDATE callbacks SET due_at = ?, failures = failures + 1 WHERE id = ?",
                  {(time_now() + *retry_after).count(), callback.job_id});
    callbacks_changed_.notify_all();
  }

  std::optional<JobStatus> status(const std::string& id) override {
    std::unique_lock lock{mutex_};
    std::optional<JobStatus> found;
    database_.run(
        "SELECT type, state, finished_at, failed_reason, CASE WHEN finished_at NOT NULL THEN body END, "
        "CASE WHEN finished_at IS NULL AND type = ? THEN body END FROM jobs JOIN bodies USING (id) WHERE id "
        "= ?",
        {judge0_type, id}, [&](const Row& row) {
          found = {row.bytes(0), row.bytes(1), Micros{row.integer(2)},
                   row.bytes(3), row.bytes(4), row.bytes(5)};
        });
    const SharedSync::Ticket ticket = unsynced_results_.contains(id) ? unsynced_results_[id] : 0;
    lock.unlock();
    sync_.await(ticket);
    return found;
  }

  std::optional<JobStatus> status_at_hand(const std::string& id) override {
    const std::lock_guard lock{unfinished_mutex_};
    const auto job = unfinished_.find(id);
    if (job == unfinished_.end()) return std::nullopt;
    return JobStatus{job->second.type, job->second.active ? "active" : "waiting"};
  }

  JobPage submissions(std::size_t skipped, std::size_t most) override {
    const std::lock_guard lock{mutex_};
    JobPage page{.total = static_cast<std::size_t>(
                     database_.number("SELECT count(*) FROM jobs WHERE type = ?", {judge0_type}))};
    database_.run("SELECT id FROM jobs WHERE type = ? ORDER BY key DESC LIMIT ? OFFSET ?",
                  {judge0_type, as_column(most), as_column(skipped)},
                  [&](const Row& row) { page.ids.push_back(row.bytes(0)); });
    return page;
  }

  std::string globaldata(const std::string& bot_id) override {
    const std::lock_guard lock{mutex_};
    sync_.await(last_globaldata_);
    std::string value;
    database_.run("SELECT value FROM globaldata WHERE bot_id = ? AND written_at > ?", {bot_id, expiry()},
                  [&](const Row& row) { value = row.bytes(0); });
    return value;
  }

  QueueDepth depth() override {
    const std::lock_guard lock{mutex_};
    return {unfinished_.size() - active_, active_,
            static_cast<std::size_t>(database_.number("SELECT count(*) FROM callbacks"))};
  }

  StorageAlerts alerts() override {
    const std::lock_guard lock{mutex_};
    StorageAlerts found;
    if (const std::string loss = database_.loss(); loss.empty()) {
      remedy_.clear();
    } else {
      if (remedy_.empty()) remedy_ = database_.rescue();
      found["store"] = loss + ", so new jobs are refused. " + remedy_;
    }
    if (const std::string failure = sync_.failure(); !failure.empty())
      found["store"] = failure + ", so new jobs are refused. Mend the disk, and start the gateway again.";
    const auto is_nearly_full = [&] {
      return unfinished_bytes_ > limits_.queued_bytes() / 10 * 9 ||
             unfinished_bytes_ + finished_bytes_ > limits_.stored_bytes() / 10 * 9;
    };
    try {
      if (is_nearly_full()) forget_the_old();
    } catch (const StorageError& fault) {
      found.emplace("store", fault.what());
    }
    if (is_nearly_full())
      found["stored jobs"] =
          "They have nearly reached their limit, and a job that does not fit is refused. Raise "
          "--max-stored-mb.";
    return found;
  }

 private:
  struct Lane {
    Turns turns;
    std::condition_variable_any job_waits;
  };
  struct Unfinished {
    std::string type;
    bool active{};
  };

  void note_state(const StoredJob& job, bool active) {
    const std::lock_guard lock{unfinished_mutex_};
    unfinished_[job.id] = {job.type, active};
  }

  void insert(const StoredJob& job, const std::string& caller, std::int64_t turn) {
    const Correlation& link = job.correlation;
    database_.run(
        "INSERT INTO jobs (id, type, request_id, traceparent, tracestate, finish_url, accepted_at, "
        "body_bytes, caller, turn) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {job.id, job.type, link.request_id, link.traceparent, link.tracestate, job.finish_url,
         job.accepted_at.count(), as_column(job.request.size()), caller, turn});
    database_.run("INSERT INTO bodies VALUES (?, ?)", {job.id, Database::Blob{job.request}});
  }

  bool has_room_for(std::size_t jobs, std::size_t bytes) {
    if (unfinished_.size() + jobs > limits_.queued_jobs || unfinished_bytes_ + bytes > limits_.queued_bytes())
      return false;
    const auto fits = [&] { return unfinished_bytes_ + finished_bytes_ + bytes <= limits_.stored_bytes(); };
    if (!fits()) forget_the_old();
    return fits();
  }

  std::optional<StoredJob> next_in_turn(const std::string& type) {
    std::optional<StoredJob> job;
    database_.run(
        "SELECT id, body, request_id, traceparent, tracestate, finish_url, accepted_at, interruptions, turn "
        "FROM jobs JOIN bodies USING (id) WHERE state = 'waiting' AND type = ? ORDER BY turn, key LIMIT 1",
        {type}, [&](const Row& row) {
          job = {row.bytes(0),
                 type,
                 row.bytes(1),
                 {row.bytes(2), row.bytes(3), row.bytes(4)},
                 row.bytes(5),
                 Micros{row.integer(6)},
                 static_cast<int>(row.integer(7))};
          lanes_.at(type).turns.begin(row.integer(8));
        });
    return job;
  }

  bool is_active(const StoredJob& job) {
    return unfinished_.contains(job.id) && unfinished_.at(job.id).active;
  }

  std::int64_t expiry() const { return (time_now() - limits_.globaldata_lifetime).count(); }

  // Forgetting reads every job, so it waits until results have added a twentieth to either limit.
  bool is_time_to_forget(std::size_t result_bytes) {
    return 20 * ++new_results_ >= limits_.kept_results ||
           20 * (new_result_bytes_ += result_bytes) >= limits_.kept_result_bytes();
  }

  void forget_the_old() {
    database_.run(
        "DELETE FROM jobs WHERE id NOT IN (SELECT id FROM callbacks) AND key IN (SELECT key FROM ("
        "  SELECT key, row_number() OVER newer AS place, sum(body_bytes) OVER newer AS bytes FROM jobs"
        "  WHERE finished_at NOT NULL WINDOW newer AS (ORDER BY finished_at DESC)"
        ") WHERE place > ? OR bytes > ?)",
        {as_column(limits_.kept_results), as_column(limits_.kept_result_bytes())});
    database_.run("DELETE FROM globaldata WHERE written_at <= ?", {expiry()});
    new_results_ = new_result_bytes_ = 0;
    finished_bytes_ = static_cast<std::size_t>(
        database_.number("SELECT sum(body_bytes) FROM jobs WHERE finished_at NOT NULL") +
        database_.number("SELECT sum(length(value)) FROM globaldata"));
  }

  StoreLimits limits_;
  Fd folder_lock_;
  std::mutex mutex_;
  Database database_;
  SharedSync sync_;
  std::map<std::string, SharedSync::Ticket> unsynced_results_;  // by id
  SharedSync::Ticket last_globaldata_{};
  std::map<std::string, Lane> lanes_;  // by type
  std::condition_variable_any callbacks_changed_;
  std::mutex unfinished_mutex_;  // a change holds both mutexes, so a reader needs only one
  std::unordered_map<std::string, Unfinished> unfinished_;  // by id
  std::size_t unfinished_bytes_{};
  std::size_t finished_bytes_{};  // of results and globaldata; too high until forget_the_old() counts again
  std::size_t active_{};
  std::size_t new_results_{};
  std::size_t new_result_bytes_{};
  std::string remedy_;  // empty while the database is in its place
};

}  // namespace

std::unique_ptr<JobStore> open_sqlite_store(const std::string& folder, const StoreLimits& limits) {
  return std::make_unique<SqliteStore>(folder, limits);
}

}  // namespace judged::gateway
