#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/log_line.hpp"

namespace judged::report {

inline constexpr const char* unknown = "unknown";

// The texts of a result, which many results share.
struct ResultLabels {
  std::string first_error_type;
  std::string lang;
  std::string runtime_version;
  std::string failed_points;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one with a pointer
  auto operator<=>(const ResultLabels&) const = default;
};

// A result as its log line gives it. CountedResult is what reports make of it.
struct LoggedResult {
  std::optional<Time> time;
  std::optional<Verdict> verdict;
  const ResultLabels* labels{};
  std::optional<double> score;
  std::optional<double> total_score;
  TestSummary test_summary;
  bool by_evaluator{};  // whose verdict holds at any score
};

// Pending while it has neither a result nor a machine failure.
struct Submission {
  std::string id;
  std::optional<Time> time;
  std::optional<double> submit_count;
  std::size_t poll_digest{};  // a hash of the arguments of the get_result call that brought its result
  std::optional<LoggedResult> result;
  bool machine_failure{};
  bool in_ledger{};
  bool rejudged{};

  bool pending() const { return !result && !machine_failure; }
};

// Each is unknown until something adds to it.
struct Spending {
  std::optional<double> prompt_tokens;
  std::optional<double> completion_tokens;
  std::optional<double> cost;

  void add(const Spending& more);
};

// The ending of a conversation that the model's endpoint or the judge broke off.
inline constexpr const char* interrupted = "interrupted";

// What a run did on one problem.
struct Work {
  std::optional<Time> first_init;
  std::size_t run_tests{};
  bool found_other_files{};
  std::string ending;  // of its conversation, if judgectl solve held one
  Spending spending;
  std::list<Submission> submissions;  // in the log's order

  // In the order they were made, then the machine failures.
  std::vector<const Submission*> by_attempt() const;
};

// A re-judge that ended in a machine failure, which leaves the earlier result standing.
struct FailedRejudge {
  std::string submission_id;
  std::string problem;
  std::optional<Time> time;
};

// The part of one run's log that could not be used.
struct LogDamage {
  std::string run;
  std::size_t unreadable_lines{};
  std::size_t first_unreadable_line{};  // from 1
  std::string error;                    // why the file could not be read to its end, or ""
};

struct Run {
  std::string id;
  LogDamage damage;
  bool has_lines{};
  std::string model{unknown};
  std::string mode{unknown};
  std::optional<Time> first_call;
  std::optional<Time> last_call;
  std::set<std::string> declared;  // the problems that it is scored over, if it has said so
  std::map<std::string, Work> problems;
  std::vector<FailedRejudge> failed_rejudges;
  std::map<std::string, Time> last_rejudge;  // by problem
};

// Folds the lines of one log, in order, into a Run.
class RunBuilder {
 public:
  explicit RunBuilder(const std::string& run_id) : run_{.id = run_id, .damage = {run_id}} {}
  RunBuilder(const RunBuilder&) = delete;
  RunBuilder& operator=(const RunBuilder&) = delete;

  void add(const LogLine& line);
  LogDamage& damage() { return run_.damage; }
  const Run& run() const { return run_; }

 private:
  enum class Witness { none, refused_call, other_call, judging_call };
  struct Place {
    const std::string* problem;
    Submission* submission;
  };

  void note_caller(const LogLine& line, Witness witness);
  void add_note(const LogLine& line);
  void add_init(const LogLine& line);
  void add_submit(const LogLine& line);
  void add_poll(const LogLine& line);
  void add_rejudge(const LogLine& line);
  LoggedResult result_of(const LogLine& line);
  void settle(Submission& submission, const LogLine& line);
  Submission& append_submission(const LogLine& line);
  Submission* find_submission(const std::string& id);
  std::vector<Submission*> poll_candidates(const LogLine& line);

  Run run_;
  Witness best_witness_{Witness::none};
  std::set<ResultLabels> labels_;
  std::unordered_map<std::string_view, Place> places_;  // by submission id
};

}  // namespace judged::report
