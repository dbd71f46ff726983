#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/counted_result.hpp"
#include "report/interval.hpp"

// The report as data, for any rendering. docs/reports.md defines each figure.
namespace judged::report {

// Shell globs. A name is selected if it matches any of its list, or if the list is empty.
struct Filter {
  std::vector<std::string> runs;
  std::vector<std::string> models;
  std::vector<std::string> problems;
};

// A name also selects itself, since model names may hold brackets.
bool selects(const std::vector<std::string>& globs, const std::string& name);

struct Entrant {
  std::string model;
  std::string mode;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one with a pointer
  auto operator<=>(const Entrant&) const = default;
};

struct ProblemCalls {
  std::string problem;
  std::size_t calls{};
  std::size_t runs{};  // that made any
  std::size_t most_in_a_run{};
};

struct FinalResults {
  std::string problem;
  Entrant entrant;
  std::size_t runs{};  // all of the entrant's that are scored on it, whether or not they submitted
  double ac_rate{};
  double mean_score{};
  double total_score{};
  std::map<std::string, std::size_t> statuses;
};

struct StatusCount {
  std::string status;
  std::size_t submissions{};
  std::size_t final_results{};
};

struct Scores {
  std::size_t problems_attempted{};
  double ac_rate{};
  double first_ac_rate{};
  double mean_score{};
};

// An entrant's means over its runs on one problem.
struct ProblemMeans {
  double ac_rate{};
  double score{};
  double full_score{};
};

// Had each run stopped after that many submissions to a problem.
struct AfterAttempts {
  std::size_t attempts{};
  double ac_rate{};
  double mean_score{};
};

struct EntrantSummary {
  Entrant entrant;
  std::size_t runs{};
  std::size_t problems{};
  Scores scores;
  std::optional<Interval> ac_rate_interval;
  std::optional<Interval> mean_score_interval;
  // These three count pairs of a run and a problem.
  std::size_t chances{};
  std::size_t untried{};
  std::size_t interrupted{};
  Spending spending;
  std::map<std::size_t, double> pass_at_k;
  std::vector<AfterAttempts> after_attempts;
  std::map<std::string, ProblemMeans> by_problem;
};

// Two models in one mode, on the problems that both are scored over. The first has the higher AC rate there.
struct Comparison {
  Entrant first;
  Entrant second;
  std::size_t problems{};
  double difference{};
  std::optional<Interval> interval;
  double score_difference{};
  std::optional<Interval> score_interval;
  std::size_t wins{};
  std::size_t losses{};

  bool is_beyond_noise() const { return interval && interval->low > 0; }
};

struct CountedAttempt {
  std::string submission_id;
  std::optional<CountedResult> result;  // nothing while it is pending
  std::string lang;
  std::string failed_points;
};

// One run on one problem.
struct ProblemResult {
  std::string problem;
  std::size_t submissions{};
  std::size_t run_tests{};
  std::optional<CountedResult> final_result;
  std::string submission_id;  // of the final result
  bool rejudged{};
  bool first_accepted{};
  bool found_other_files{};
  std::vector<CountedAttempt> attempts;
  std::string ending;
  Spending spending;

  bool is_interrupted() const { return ending == interrupted; }
};

struct RunSummary {
  std::string run;
  Entrant entrant;
  bool scored{};    // false if it neither declared a problem nor worked on one
  bool declared{};  // else its problems are all that such runs have worked on
  std::size_t problems{};
  std::size_t untried{};
  Spending spending;
  std::optional<Time> first_call;
  std::optional<Time> last_call;
  std::size_t submissions{};
  std::size_t run_tests{};
  Scores scores;
  std::vector<ProblemResult> results;
};

struct SolveTime {
  std::string run;
  Entrant entrant;
  std::string problem;
  std::chrono::duration<double> elapsed{};
  std::string final_status;
};

struct ListedSubmission {
  std::string run;
  std::string problem;
  std::string submission_id;  // "" if the log gives none
  std::optional<Time> time;
};

struct CompilerVersion {
  std::string lang;
  std::string version;
  std::size_t results{};
};

struct Report {
  std::vector<std::string> problems;  // that any entrant is scored over

  std::vector<ProblemCalls> submissions_per_problem;  // [1]
  std::vector<FinalResults> final_results;            // [2]
  std::vector<StatusCount> final_status_counts;       // [3]
  std::vector<StatusCount> first_error_type_counts;   // [4]
  std::vector<ProblemCalls> run_tests_per_problem;    // [5]
  std::vector<EntrantSummary> summary;                // [6], best first
  std::vector<RunSummary> runs;                       // [7]
  std::vector<SolveTime> solve_times;                 // [8]
  std::vector<Comparison> comparisons;

  std::vector<ListedSubmission> interruptions;
  std::vector<ListedSubmission> undeclared_work;
  std::vector<ListedSubmission> pending;
  std::vector<ListedSubmission> machine_failures;
  std::vector<ListedSubmission> not_rejudged;
  std::vector<CompilerVersion> compiler_versions;
  std::vector<LogDamage> damaged_logs;
};

Report make_report(const std::vector<const Run*>& runs, const Filter& filter);

}  // namespace judged::report
