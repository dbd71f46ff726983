#include "judgectl/solve/campaign.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/in_order.hpp"
#include "base/table.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "report/run.hpp"

namespace judged::ctl {
namespace {

struct Assignment {
  const PlannedRun* run;
  const std::string* problem_id;
};

class Campaigner {
 public:
  Campaigner(const Campaign& campaign, Endpoint& endpoint) : campaign_{campaign}, endpoint_{endpoint} {}

  CampaignTally run() {
    // Problem by problem, so that the models can be compared at any point.
    std::vector<Assignment> assignments;
    for (const std::string& problem_id : campaign_.problem_ids) {
      for (const PlannedRun& run : campaign_.runs) assignments.push_back({&run, &problem_id});
    }
    for (const PlannedRun& run : campaign_.runs) report_unfinished(run);
    bar_.show(0, total_ = assignments.size());
    work_each(campaign_.at_once, assignments,
              [this](const Assignment& each) { work_on(*each.run, *each.problem_id); });
    return tally_;
  }

 private:
  struct Health {
    std::set<std::string> failed_in_a_row;  // problems, as repeats of a bad one say nothing of the rest
    std::optional<std::string> given_up;    // why
  };

  // So that no report scores what a kill keeps the model from trying.
  void report_unfinished(const PlannedRun& run) const {
    constexpr std::size_t most_in_a_request = 5000;
    Json unfinished = Json::array();
    for (const std::string& problem_id : campaign_.problem_ids) {
      if (Transcript{campaign_.folder, run.id, problem_id}.state().reported.is_null())
        unfinished.push_back({{"problem_id", problem_id}, {"ending", report::interrupted}});
      if (unfinished.size() == most_in_a_request ||
          (&problem_id == &campaign_.problem_ids.back() && !unfinished.empty()))
        tell_daemon(run, std::exchange(unfinished, Json::array()));
    }
  }

  void tell_daemon(const PlannedRun& run, const Json& conversations) const {
    PatientClient{campaign_.socket}.call(
        {"run_conversations", {{"run_id", run.id}, {"conversations", conversations}}});
  }

  void work_on(const PlannedRun& run, const std::string& problem_id) {
    Transcript transcript{campaign_.folder, run.id, problem_id};
    const bool was_done = !transcript.state().ending.empty();
    const std::optional<std::string> cause =
        was_done ? std::nullopt : try_to_finish(run, problem_id, transcript);
    report(run, problem_id, transcript);

    const std::lock_guard lock{mutex_};
    const Transcript::State& state = transcript.state();
    ++(cause ? tally_.interruptions[run.model + ": " + *cause] : tally_.endings[state.ending]);
    tally_.done_before += was_done ? 1 : 0;
    tally_.turns_without_usage += static_cast<std::size_t>(state.turns_without_usage);
    bar_.show(++done_, total_);
    if (!was_done && ::isatty(STDERR_FILENO) == 0)
      fmt::print(stderr, "{}/{} {} {}: {}\n", done_, total_, printable(run.id), printable(problem_id),
                 cause ? report::interrupted : state.ending);
  }

  // Gives the cause of an interruption.
  std::optional<std::string> try_to_finish(const PlannedRun& run, const std::string& problem_id,
                                           Transcript& transcript) {
    constexpr std::size_t most_failures_in_a_row = 5;
    std::unique_lock lock{mutex_};
    Health& health = health_[run.model];
    if (health.given_up) return health.given_up;
    lock.unlock();
    try {
      converse(campaign_.rules, run, endpoint_, {campaign_.socket, run, problem_id}, transcript);
    } catch (const Interruption& interruption) {
      lock.lock();
      health.failed_in_a_row.insert(problem_id);
      if (interruption.is_lasting || health.failed_in_a_row.size() >= most_failures_in_a_row)
        health.given_up = interruption.what();
      return interruption.what();
    }
    lock.lock();
    health.failed_in_a_row.clear();
    return std::nullopt;
  }

  void report(const PlannedRun& run, const std::string& problem_id, Transcript& transcript) const {
    const Transcript::State& state = transcript.state();
    Json told{{"problem_id", problem_id},
              {"ending", state.ending.empty() ? report::interrupted : state.ending}};
    if (state.usage) {
      const auto [prompt, completion] = *state.usage;
      told.update({{"prompt_tokens", prompt}, {"completion_tokens", completion}});
      if (const auto price = campaign_.prices.find(run.model); price != campaign_.prices.end()) {
        told["cost"] = (static_cast<double>(prompt) * price->second.prompt +
                        static_cast<double>(completion) * price->second.completion) /
                       1e6;
      } else if (!state.ending.empty() && state.reported.contains("cost") &&
                 state.reported.at("ending") == state.ending) {
        return;  // an earlier command knew the price
      }
    }
    if (told == state.reported) return;
    tell_daemon(run, Json::array({told}));
    transcript.note_reported(told);
  }

  const Campaign& campaign_;
  Endpoint& endpoint_;
  std::mutex mutex_;
  std::map<std::string, Health> health_;  // by model
  CampaignTally tally_;
  ProgressBar bar_{"solve"};
  std::size_t done_{};
  std::size_t total_{};
};

}  // namespace

CampaignTally carry_on(const Campaign& campaign, Endpoint& endpoint) {
  return Campaigner{campaign, endpoint}.run();
}

}  // namespace judged::ctl
