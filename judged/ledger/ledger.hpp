#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>

#include "base/database.hpp"
#include "base/time.hpp"
#include "model/result.hpp"

namespace judged {

inline constexpr std::size_t max_model_name_bytes = 200;

struct RunIdentity {
  std::string run_id;
  std::string model_name;
  std::string mode;
  bool operator==(const RunIdentity&) const = default;
};

struct RunRecord {
  RunIdentity identity;
  std::string token_hash;  // empty if it has no token
  Micros created_at{};
  std::int64_t submissions{};  // these two are counted for listings only
  std::int64_t problems{};
};

struct Submission {
  std::string id;
  RunIdentity run;
  std::string problem_id;
  std::string lang;
  std::string md5;
  int number{};           // its place among the run's attempts at the problem
  Micros submitted_at{};  // since 1970
  bool archived{};        // by a reset of its run
  Source source;          // its code and its files
};

struct SubmissionFilter {
  std::set<std::string> ids;       // empty: any
  std::optional<std::string> run;  // globs
  std::optional<std::string> problem;
  bool with_archived{};
};

// Without the source, the points and the compiler's output.
struct ListedSubmission {
  Submission submission;
  std::optional<Result> verdict;
};

struct SubmissionPage {
  std::vector<ListedSubmission> listed;  // oldest first
  std::optional<std::int64_t> next;      // what the next page comes after
};

// A run, or one problem in it.
struct RunScope {
  std::string run_id;
  std::optional<std::string> problem_id;
};

struct SubmissionCount {
  std::int64_t count{};
  std::int64_t last_key{};  // the ledger's newest when they were counted
};

struct WantedRejudge {
  std::int64_t key{};
  std::string submission_id;
};

// A line that the ledger owes to a run's log.
struct OwedLine {
  std::int64_t key{};
  std::string run_id;
  std::string text;
  bool starts_log{};  // whether to create the log if it has been deleted
};

// Runs, attempts, sources and verdicts: the one record that the rules go by. Thread-safe. Throws
// StorageError.
class Ledger {
 public:
  explicit Ledger(const std::filesystem::path& file);

  // Neither waits for the disk.
  Bytes stored_sources() const { return {source_bytes_}; }
  std::string loss() const { return database_.loss(); }
  // See Database::rescue.
  std::string rescue();

  std::optional<RunRecord> find_run(const std::string& run_id);
  std::optional<RunIdentity> run_with_token(const std::string& token_hash);

  void mark_initialised(const std::string& run_id, const std::string& problem_id);
  bool is_initialised(const std::string& run_id, const std::string& problem_id);

  // These two fix the run's model and mode, and throw a Refusal if a rule is against them.
  int count_run_test(const RunIdentity& run, const std::string& problem_id);
  void accept(Submission& submission, int max_attempts, Bytes max_stored_sources = {UINT64_MAX});

  int attempts(const std::string& run_id, const std::string& problem_id);
  std::optional<Submission> find_submission(const std::string& id);
  std::optional<Result> latest_result(const std::string& id);
  std::vector<std::string> pending_ids();

  // The verdict and its log line are stored together, so that a crash can part neither from the other.
  void record(const Submission& submission, const Result& result, const std::string& log_line);
  std::vector<OwedLine> owed_lines();
  void mark_logged(const OwedLine& line);

  void create_runs(const std::vector<RunRecord>& runs);
  // These three may take long, and meanwhile hold up only each other.
  std::vector<RunRecord> list_runs();
  SubmissionPage list_submissions(const SubmissionFilter& filter, std::int64_t after = 0);
  SubmissionCount count_unarchived(const RunScope& scope);
  // Returns how many submissions it archived. No other reset may have come since they were `counted`.
  std::int64_t reset_run(const RunScope& scope, SubmissionCount counted);

  // At most two.
  std::vector<std::string> ids_starting_with(const std::string& start);
  // Oldest first, and without points.
  std::vector<Result> history(const std::string& id);

  // A re-judge is wanted until it is recorded or dropped, across restarts. This sets the keys.
  void want_rejudges(std::vector<WantedRejudge>& items);
  std::vector<WantedRejudge> wanted_rejudges();
  void drop_rejudge(const WantedRejudge& item);
  void record_rejudge(const WantedRejudge& item, const Result& result, const std::string& log_line);

 private:
  // SQL for the key up to which the submissions of a run to a problem are archived, given SQL for those two.
  static std::string last_archived(std::string_view run_id = "submissions.run_id",
                                   std::string_view problem_id = "submissions.problem_id");
  static std::string submission_columns();
  static constexpr int submission_column_count = 10;
  static constexpr const char* verdict_columns =
      "final_status, score, total_score, machine_failure, runtime_version, problem_hash, judged_at";
  static constexpr int verdict_column_count = 7;
  static Submission read_submission(const Database::Row& row);
  static Result read_verdict(const Database::Row& row, int first_column);
  static SubmissionCount count_unarchived(Database& database, const RunScope& scope, std::int64_t after);
  static std::string from_attempts();

  void add_verdict(const std::string& id, const Result& result, const std::string& log_line, bool starts_log);
  void fix_run(const RunIdentity& run);
  void refuse_if_lost() const;

  std::recursive_mutex mutex_;
  Database database_;
  std::mutex reader_mutex_;
  Database reader_;  // a second connection, for long queries
  std::atomic<std::uint64_t> source_bytes_;
};

// Throws if a re-judge comes too late for it.
void require_unarchived(const Submission& submission);

// Throws a Refusal unless the two agree.
void require_same_run(const RunIdentity& fixed, const RunIdentity& claimed);

}  // namespace judged
