#include "judged/service/rejudger.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "judged/service/replies.hpp"
#include "judged/service/tool_call.hpp"

namespace judged {
namespace {

Json values_of(std::map<std::size_t, Json>& by_item) {
  Json list = Json::array();
  for (auto& [index, value] : by_item) list.push_back(std::move(value));
  return list;
}

// Tells which verdicts were given under other tests or another runtime than today's.
class Staleness {
 public:
  Staleness(const Catalog& catalog, Graders& graders) : catalog_{catalog}, graders_{graders} {}

  bool is_stale(const Submission& submission, const Result& verdict) {
    const auto [known, is_new] = today_.try_emplace({submission.problem_id, submission.lang});
    try {
      if (is_new) {
        const auto problem = catalog_.problem(submission.problem_id);
        const Language& language = catalog_.language(*problem, submission.lang);
        known->second = {graders_.problem_hash(problem, language), language.version()};
      }
    } catch (const std::exception&) {
      // Then it counts as stale, and the re-judge says why it cannot be done.
    }
    return known->second != Conditions{verdict.problem_hash, verdict.runtime_version};
  }

 private:
  using Conditions = std::pair<std::string, std::string>;  // the problem's hash and the runtime's version

  const Catalog& catalog_;
  Graders& graders_;
  std::map<std::pair<std::string, std::string>, Conditions> today_;
};

}  // namespace

Rejudger::Rejudger(const Config& config, const Catalog& catalog, Ledger& ledger, RunLog& log,
                   Graders& graders, Engine& engine)
    : config_{config}, catalog_{catalog}, ledger_{ledger}, log_{log}, graders_{graders}, engine_{engine} {
  std::vector<WantedRejudge> items = ledger_.wanted_rejudges();
  if (items.empty()) return;
  log::info(fmt::format("resuming the re-judge of {} submissions", items.size()));
  enqueue({std::move(items)});
}

void Rejudger::start(const SubmissionFilter& filter, bool only_stale, bool dry_run,
                     std::shared_ptr<Responder> responder) {
  Batch batch{.dry_run = dry_run, .responder = std::move(responder)};
  Staleness staleness{catalog_, graders_};
  for (SubmissionPage page{.next = 0}; page.next;) {
    page = ledger_.list_submissions(filter, *page.next);
    for (const auto& [submission, verdict] : page.listed) {
      batch.still_pending += verdict ? 0 : 1;
      // After a failure its attempt was given back, so a verdict now would be one too many.
      if (verdict && !verdict->failure && (!only_stale || staleness.is_stale(submission, *verdict)))
        batch.items.push_back({.submission_id = submission.id});
    }
  }
  if (!dry_run) ledger_.want_rejudges(batch.items);
  enqueue(std::move(batch));
}

void Rejudger::enqueue(Batch batch) {
  const std::lock_guard lock{mutex_};
  if (batch.responder) batch.responder->progress(0, batch.items.size(), "re-judging");
  batches_.push_back(std::move(batch));
  feeder_.schedule();
}

std::size_t Rejudger::waiting() {
  const std::lock_guard lock{mutex_};
  std::size_t count = 0;
  for (const Batch& batch : batches_) count += batch.items.size() - batch.ended;
  return count;
}

// Keeps only a few submissions in the scheduler, so that sources are loaded as they are needed. Answers the
// batches that have ended.
Rejudger::Batch* Rejudger::batch_with_room() {
  const auto window = 2 * static_cast<std::size_t>(config_.workers);
  const std::lock_guard lock{mutex_};
  while (!batches_.empty()) {
    Batch& batch = batches_.front();
    if (batch.dry_run && batch.responder->over()) batch.items.resize(batch.started);
    if (batch.started < batch.items.size() && batch.started - batch.ended < window) return &batch;
    if (batch.ended < batch.items.size()) break;
    if (batch.responder) {
      batch.responder->reply({{"dry_run", batch.dry_run},
                              {"rejudged", batch.ended - batch.failed.size()},
                              {"changed", values_of(batch.changed)},
                              {"failed", values_of(batch.failed)},
                              {"still_pending", batch.still_pending}});
    }
    batches_.pop_front();
  }
  return nullptr;
}

void Rejudger::advance() {
  Batch* batch = batch_with_room();
  if (batch == nullptr) return;
  begin(*batch, batch->started++);
  feeder_.schedule();
}

// A `row` that is not null goes into the reply's `list`. The batch may be gone after this.
void Rejudger::end(Batch& batch, std::size_t index, std::map<std::size_t, Json>& list, Json row) {
  const std::lock_guard lock{mutex_};
  if (!row.is_null()) list[index] = std::move(row);
  ++batch.ended;
  if (batch.responder) batch.responder->progress(batch.ended, batch.items.size(), "re-judging");
  feeder_.schedule();
}

// A step that throws ends its item, with the earlier verdict left standing.
void Rejudger::attempt(Batch& batch, std::size_t index, const std::function<void()>& step) {
  const WantedRejudge& item = batch.items[index];
  std::string cause;
  try {
    return step();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  log::error("submission " + item.submission_id + " was not re-judged: " + cause);
  try {
    ledger_.drop_rejudge(item);
  } catch (const StorageError&) {
    // It stays wanted, for the next start.
  }
  end(batch, index, batch.failed, {{"submission_id", item.submission_id}, {"message", cause}});
}

void Rejudger::begin(Batch& batch, std::size_t index) {
  attempt(batch, index, [&] {
    const Submission submission = ledger_.find_submission(batch.items[index].submission_id).value();
    require_unarchived(submission);
    auto problem = catalog_.problem_for_admin(submission.problem_id);
    const Language& language = catalog_.language(*problem, submission.lang);
    engine_.start(graders_.for_problem(std::move(problem), language, submission.source),
                  {.name = "rejudge", .background = true, .run = submission.run.run_id},
                  {[this, &batch, index, submission](const Result& result) {
                    attempt(batch, index, [&] {
                      end(batch, index, batch.changed, store(batch, index, submission, result));
                    });
                  }});
  });
}

// Returns what has changed, or null.
Json Rejudger::store(const Batch& batch, std::size_t index, const Submission& submission,
                     const Result& result) {
  if (result.failure) throw std::runtime_error{"a machine failure; judged's log has the cause"};
  const Json before = standing(ledger_.latest_result(submission.id).value());
  if (!batch.dry_run) {
    Json fields = result_fields(submission, result);
    fields["event"] = "rejudge";
    ledger_.record_rejudge(batch.items[index], result,
                           log_line(submission.run, "rejudge", time_now(), fields));
    log_.write_owed_lines();
  }
  const Json after = standing(result);
  if (after == before) return nullptr;
  return {{"submission_id", submission.id},
          {"run_id", submission.run.run_id},
          {"problem_id", submission.problem_id},
          {"before", before},
          {"after", after}};
}

}  // namespace judged
