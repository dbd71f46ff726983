#include "judged/service/submissions.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"
#include "judged/service/replies.hpp"

namespace judged {
namespace {

using protocol::Refusal;

bool is_submitter(const ToolCall& call) { return call.tool == "submit_code"; }

Json log_fields(const Submission& submission, bool pending) {
  return {{"problem_id", submission.problem_id}, {"submission_id", submission.id}, {"pending", pending}};
}

}  // namespace

Submissions::Submissions(Core& core) : core_{core} {
  const std::lock_guard lock{mutex_};
  core_.log.write_owed_lines();
  for (const std::string& id : core_.ledger.pending_ids()) resume(id);
}

void Submissions::resume(const std::string& id) {
  Live& live = live_[id] = {core_.ledger.find_submission(id).value()};
  try {
    auto problem = core_.problem(live.submission.problem_id);
    const Language& language = core_.language(*problem, live.submission.lang);
    start(live, std::move(problem), language, nullptr);
    log::info("resuming submission " + id);
  } catch (const Refusal& refusal) {
    log::error("submission " + id + " cannot be resumed, so its attempt is given back: " + refusal.what());
    live.unrecorded = Result{.failure = Failure{}};
    record(id);
  }
}

void Submissions::submit(const ToolCall& call, std::shared_ptr<const Problem> problem,
                         const Language& language, std::string source) {
  Submission submission{.id = random_token(),
                        .run = call.run,
                        .problem_id = problem->id,
                        .lang = language.id,
                        .md5 = md5(source),
                        .submitted_at = call.started};
  submission.source = std::move(source);
  Core::Ticket ticket = core_.enter_queue(call.peer, submission.source.size());
  const std::lock_guard lock{mutex_};
  core_.ledger.accept(submission, core_.config.max_submits.at(call.run.mode),
                      core_.config.max_stored_sources);
  Live& live = live_[submission.id];
  live.submission = std::move(submission);
  live.user = call.peer.uid;
  wait_for(live, call);
  start(live, std::move(problem), language, std::move(ticket));
}

void Submissions::start(Live& live, std::shared_ptr<const Problem> problem, const Language& language,
                        Core::Ticket ticket) {
  const std::string id = live.submission.id;
  const std::string& run_id = live.submission.run.run_id;
  core_.engine.start(
      core_.graders.for_problem(std::move(problem), language, {.code = live.submission.source}),
      {.name = "submit_code " + run_id, .user = live.user, .run = run_id},
      {.on_result =
           [this, id, ticket = std::move(ticket)](Result judgement) mutable {
             ticket.reset();
             finish(id, std::move(judgement));
           },
       .on_progress =
           [this, id](std::size_t done, std::size_t total) {
             const std::lock_guard lock{mutex_};
             for (const ToolCall& call : live_.at(id).waiting) call.show_progress(done, total);
           }});
}

void Submissions::await(const ToolCall& call, const std::string& submission_id) {
  const std::lock_guard lock{mutex_};
  const auto submission = core_.ledger.find_submission(submission_id);
  if (!submission || submission->archived || submission->run.run_id != call.run.run_id) {
    throw Refusal{"not_found", "This run has no submission " + in_quotes(submission_id) +
                                   ". Use the submission_id that submit_code returned."};
  }
  if (const auto live = live_.find(submission_id); live != live_.end()) return wait_for(live->second, call);
  call.answer(reply_about(*submission, core_.ledger.latest_judgement(submission_id)),
              log_fields(*submission, false));
}

void Submissions::wait_for(Live& live, const ToolCall& call) {
  live.waiting.push_back(call);
  call.responder->set_deadline(
      core_.config.batch_timeout,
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

void Submissions::finish(const std::string& id, Result judgement) {
  const std::lock_guard lock{mutex_};
  live_.at(id).unrecorded = std::move(judgement);
  record(id);
}

// No verdict is told before it is stored.
void Submissions::record(const std::string& id) {
  const auto& [submission, waiting, judgement, user] = live_.at(id);
  Json fields = result_fields(submission, *judgement);
  if (std::ranges::none_of(waiting, is_submitter)) fields["event"] = "result";
  try {
    core_.ledger.record(submission, *judgement,
                        log_line(submission.run, "submit_code", submission.submitted_at, fields));
  } catch (const StorageError& error) {
    if (!std::exchange(ledger_failing_, true))
      log::error(std::string{"verdicts wait to be stored: "} + error.what());
    return retry_.schedule();
  }
  const Live done = std::move(live_.extract(id).mapped());
  ledger_failing_ = false;
  core_.log.write_owed_lines();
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

Json Submissions::reply_about(const Submission& submission, const std::optional<Result>& judgement) {
  int used = submission.number;
  try {
    used = core_.ledger.attempts(submission.run.run_id, submission.problem_id);
  } catch (const StorageError&) {
    // The submission stands, so an error that says "no attempt was used" would be untrue.
  }
  Json reply{{"submission_id", submission.id},
             {"problem_id", submission.problem_id},
             {"pending", !judgement},
             {"submit_count", !judgement || !judgement->failure ? submission.number : used},
             {"submits_remaining", std::max(0, core_.config.max_submits.at(submission.run.mode) - used)},
             {"warnings", Json::array()}};
  if (const auto found = core_.bank()->find(submission.problem_id); found && found->problem)
    reply["warnings"] = file_io_warnings(core_.config, *found->problem, submission.source);
  if (!judgement) {
    reply["message"] = "Still being judged. Call get_result with this submission_id; do not submit it again.";
    return reply;
  }
  if (judgement->failure) {
    reply["message"] =
        "The judge failed, not your program. No attempt was used, and you may submit the same code again.";
  }
  reply.update(encode_result(*judgement, Disclosure::verdicts));
  return fitted(std::move(reply));
}

}  // namespace judged
