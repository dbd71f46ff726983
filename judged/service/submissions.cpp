#include "judged/service/submissions.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"
#include "judged/service/file_io_warning.hpp"
#include "judged/service/replies.hpp"

namespace judged {
namespace {

using protocol::Refusal;

bool is_submitter(const ToolCall& call) { return call.tool == "submit_code"; }

Json log_fields(const Submission& submission, bool pending) {
  return {{"problem_id", submission.problem_id}, {"submission_id", submission.id}, {"pending", pending}};
}

}  // namespace

Submissions::Submissions(const Config& config, const Catalog& catalog, Admission& admission, Ledger& ledger,
                         RunLog& log, Graders& graders, Engine& engine)
    : config_{config},
      catalog_{catalog},
      admission_{admission},
      ledger_{ledger},
      log_{log},
      graders_{graders},
      engine_{engine} {
  const std::lock_guard lock{mutex_};
  log_.write_owed_lines();
  for (const std::string& id : ledger_.pending_ids()) resume(id);
}

void Submissions::resume(const std::string& id) {
  Live& live = live_[id] = {ledger_.find_submission(id).value()};
  try {
    auto problem = catalog_.problem(live.submission.problem_id);
    const Language& language = catalog_.language(*problem, live.submission.lang);
    start(live, std::move(problem), language, nullptr);
    log::info("resuming submission " + id);
  } catch (const Refusal& refusal) {
    log::error("submission " + id + " cannot be resumed, so its attempt is given back: " + refusal.what());
    live.unrecorded = Result{.failure = Failure{}};
    record(id);
  }
}

void Submissions::submit(const ToolCall& call, Attempt attempt) {
  auto [problem, language, source] = std::move(attempt);
  Submission submission{.id = random_token(),
                        .run = call.run,
                        .problem_id = problem->id,
                        .lang = language.id,
                        .md5 = md5_of(source),
                        .submitted_at = call.started};
  submission.source = std::move(source);
  Admission::Ticket ticket = admission_.enter_queue(call.peer, submission.source.size());
  const std::lock_guard lock{mutex_};
  ledger_.accept(submission, config_.max_submits.at(call.run.mode), config_.max_stored_sources);
  Live& live = live_[submission.id];
  live.submission = std::move(submission);
  live.user = call.peer.uid;
  wait_for(live, call);
  start(live, std::move(problem), language, std::move(ticket));
}

void Submissions::start(Live& live, std::shared_ptr<const Problem> problem, const Language& language,
                        Admission::Ticket ticket) {
  const std::string id = live.submission.id;
  const std::string& run_id = live.submission.run.run_id;
  engine_.start(graders_.for_problem(std::move(problem), language, live.submission.source),
                {.name = "submit_code " + run_id, .user = live.user, .run = run_id},
                {.on_result =
                     [this, id, ticket = std::move(ticket)](Result result) mutable {
                       ticket.reset();
                       finish(id, std::move(result));
                     },
                 .on_progress =
                     [this, id](std::size_t done, std::size_t total) {
                       const std::lock_guard lock{mutex_};
                       for (const ToolCall& call : live_.at(id).waiting) call.show_progress(done, total);
                     }});
}

void Submissions::await(const ToolCall& call, const std::string& submission_id) {
  const std::lock_guard lock{mutex_};
  const auto submission = ledger_.find_submission(submission_id);
  if (!submission || submission->archived || submission->run.run_id != call.run.run_id) {
    throw Refusal{"not_found", "This run has no submission " + in_quotes(submission_id) +
                                   ". Use the submission_id that submit_code returned."};
  }
  if (const auto live = live_.find(submission_id); live != live_.end()) return wait_for(live->second, call);
  call.answer(reply_about(*submission, ledger_.latest_result(submission_id)), log_fields(*submission, false));
}

void Submissions::wait_for(Live& live, const ToolCall& call) {
  live.waiting.push_back(call);
  call.responder->set_deadline(
      config_.batch_timeout,
      [this, id = live.submission.id, responder = call.responder.get()] { stop_waiting(id, responder); });
}

void Submissions::stop_waiting(const std::string& id, const Responder* responder) {
  const std::lock_guard lock{mutex_};
  const auto live = live_.find(id);
  if (live == live_.end()) return;
  auto& [submission, waiting, unrecorded, user] = live->second;
  const auto call =
      std::ranges::find(waiting, responder, [](const ToolCall& each) { return each.responder.get(); });
  Json fields = log_fields(submission, true);
  if (is_submitter(*call)) fields["submit_count"] = submission.number;
  call->answer(reply_about(submission, std::nullopt), fields);
  waiting.erase(call);
}

void Submissions::finish(const std::string& id, Result result) {
  const std::lock_guard lock{mutex_};
  live_.at(id).unrecorded = std::move(result);
  record(id);
}

// No verdict is told before it is stored.
void Submissions::record(const std::string& id) {
  const auto& [submission, waiting, result, user] = live_.at(id);
  Json fields = result_fields(submission, *result);
  if (std::ranges::none_of(waiting, is_submitter)) fields["event"] = "result";
  try {
    ledger_.record(submission, *result,
                   log_line(submission.run, "submit_code", submission.submitted_at, fields));
  } catch (const StorageError& error) {
    if (!std::exchange(ledger_failing_, true))
      log::error(std::string{"verdicts wait to be stored: "} + error.what());
    return retry_.schedule();
  }
  const Live done = std::move(live_.extract(id).mapped());
  ledger_failing_ = false;
  log_.write_owed_lines();
  for (const ToolCall& call : done.waiting) {
    if (!is_submitter(call)) call.write_log(log_fields(done.submission, false));
    call.responder->reply(reply_about(done.submission, done.unrecorded));
  }
}

void Submissions::record_waiting_verdicts() {
  const std::lock_guard lock{mutex_};
  for (auto next = live_.begin(); next != live_.end();) {
    const auto& [id, live] = *next++;
    try {
      if (live.unrecorded) record(std::string{id});
    } catch (const StorageError& error) {
      log::error(std::string{"a stored verdict could not be told: "} + error.what());
    }
  }
}

void Submissions::while_settled(const std::string& run_id, const std::optional<std::string>& problem_id,
                                const std::function<void()>& action) {
  const std::lock_guard lock{mutex_};
  for (const auto& [id, live] : live_) {
    if (live.submission.run.run_id != run_id || (problem_id && live.submission.problem_id != problem_id))
      continue;
    throw Refusal{"busy", "The run is busy: its submission " + id +
                              " is still being judged. Try again when it has ended."};
  }
  action();
}

Json Submissions::reply_about(const Submission& submission, const std::optional<Result>& result) {
  int used = submission.number;
  try {
    used = ledger_.attempts(submission.run.run_id, submission.problem_id);
  } catch (const StorageError&) {
    // The submission stands, so an error that says "no attempt was used" would be untrue.
  }
  Json reply{{"submission_id", submission.id},
             {"problem_id", submission.problem_id},
             {"pending", !result},
             {"submit_count", !result || !result->failure ? submission.number : used},
             {"submits_remaining", std::max(0, config_.max_submits.at(submission.run.mode) - used)},
             {"warnings", Json::array()}};
  const auto found = catalog_.bank()->find(submission.problem_id);
  const std::shared_ptr<const Problem> problem = found ? found->problem : nullptr;
  if (problem) reply["warnings"] = file_io_warnings(config_, *problem, submission.source.code);
  if (!result) {
    reply["message"] = "Still being judged. Call get_result with this submission_id; do not submit it again.";
    return reply;
  }
  if (result->failure) {
    reply["message"] =
        "The judge failed, not your program. No attempt was used, and you may submit the same code again.";
  }
  if (!result->failure && std::ranges::count(result->tests, Verdict::SKIPPED, &TestResult::verdict) > 0) {
    const std::string scope = problem && problem->stop_at_first_failure ? "this problem" : "their group";
    reply["skipped_reason"] =
        "The SKIPPED tests come after one that failed, and " + scope +
        " stops at its first failure. They earn nothing, and say nothing about your program.";
  }
  reply.update(encode_result(*result, Disclosure::verdicts));
  return fitted(std::move(reply));
}

}  // namespace judged
