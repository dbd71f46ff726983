#pragma once

#include "judged/engine/engine.hpp"
#include "judged/graders/graders.hpp"
#include "judged/service/admission.hpp"
#include "judged/service/catalog.hpp"
#include "judged/service/tool_call.hpp"

namespace judged {

// Sees each accepted submission through to one stored verdict and one log line, whatever becomes of its
// client, the disk or the daemon.
class Submissions {
 public:
  // Resumes what an earlier daemon left pending.
  Submissions(const Config& config, const Catalog& catalog, Admission& admission, Ledger& ledger, RunLog& log,
              Graders& graders, Engine& engine);

  void submit(const ToolCall& call, Attempt attempt);
  // Answers when it is judged, or as pending after the batch timeout.
  void await(const ToolCall& call, const std::string& submission_id);

  // Runs `action` while no submission can be accepted. Refuses if one in this scope is still being judged.
  void while_settled(const std::string& run_id, const std::optional<std::string>& problem_id,
                     const std::function<void()>& action);

 private:
  struct Live {
    Submission submission;
    std::vector<ToolCall> waiting;
    std::optional<Result> unrecorded;  // while the ledger cannot be written
    uid_t user{};
  };

  void resume(const std::string& id);
  void start(Live& live, std::shared_ptr<const Problem> problem, const Language& language,
             Admission::Ticket ticket);
  void wait_for(Live& live, const ToolCall& call);
  void stop_waiting(const std::string& id, const Responder* responder);
  void finish(const std::string& id, Result result);
  void record(const std::string& id);
  void record_waiting_verdicts();
  Json reply_about(const Submission& submission, const std::optional<Result>& result);

  const Config& config_;
  const Catalog& catalog_;
  Admission& admission_;
  Ledger& ledger_;
  RunLog& log_;
  Graders& graders_;
  Engine& engine_;
  std::mutex mutex_;
  std::map<std::string, Live> live_;
  bool ledger_failing_{};
  DelayedAction retry_{std::chrono::seconds{1}, [this] { record_waiting_verdicts(); }};
};

}  // namespace judged
