#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/log_line.hpp"

namespace judged::report {

inline constexpr const char* unknown = "unknown";

// A result as its log line gives it. Outcome is what reports make of it.
struct LoggedResult {
  std::optional<Time> time;
  std::string verdict;
  std::string first_error_type;
  std::string lang;
  std::string runtime_version;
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
  std::string poll_digest;  // the arguments of the get_result call that brought its result
  std::optional<LoggedResult> result;
  bool machine_failure{};
  bool in_ledger{};
  bool rejudged{};

  bool pending() const { return !result && !machine_failure; }
};

// What a run did on one problem.
struct Work {
  std::optional<Time> first_init;
  std::size_t run_tests{};
  bool found_other_files{};
  std::vector<Submission> submissions;  // in the order they were made, then the machine failures
};

// A re-judge that ended in a machine failure, which leaves the earlier result standing.
struct FailedRejudge {
  std::string submission_id;
  std::string problem;
  std::optional<Time> time;
};

struct Run {
  std::string id;
  std::string model{unknown};
  std::string mode{unknown};
  std::optional<Time> first_call;
  std::optional<Time> last_call;
  std::map<std::string, Work> problems;
  std::vector<FailedRejudge> failed_rejudges;
  std::map<std::string, Time> last_rejudge;  // by problem
};

// Folds the lines of one log, in order, into a Run.
class RunBuilder {
 public:
  explicit RunBuilder(std::string run_id);
  void add(const LogLine& line);
  Run finish() &&;

 private:
  enum class Witness { none, refused_call, other_call, judging_call };
  struct Place {
    std::map<std::string, Work>::iterator problem;
    std::size_t index;
  };

  void note_caller(const LogLine& line, Witness witness);
  void add_init(const LogLine& line);
  void add_submit(const LogLine& line);
  void add_poll(const LogLine& line);
  void add_rejudge(const LogLine& line);
  Submission& append_submission(const LogLine& line);
  Submission* find_submission(const std::string& id);
  std::vector<Submission*> poll_candidates(const LogLine& line);

  Run run_;
  Witness best_witness_{Witness::none};
  std::unordered_map<std::string, Place> places_;  // by submission id
};

}  // namespace judged::report
