#include "judged/service/rejudger.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "judged/service/admin_problem.hpp"
#include "judged/service/replies.hpp"
#include "judged/service/tool_call.hpp"

namespace judged {
namespace {

Json values_of(std::map<std::size_t, Json>& by_item) {
  Json list = Json::array();
  for (auto& [index, value] : by_item) list.push_back(std::move(value));
  return list;
}

}  // namespace

Rejudger::Rejudger(Core& core) : core_{core} {
  std::vector<WantedRejudge> items = core_.ledger.wanted_rejudges();
  if (items.empty()) return;
  log::info(fmt::format("resuming the re-judge of {} submissions", items.size()));
  const std::lock_guard lock{mutex_};
  batches_.push_back({std::move(items)});
  advance();
}

std::vector<std::string> Rejudger::stale_among(const std::vector<ListedSubmission>& submissions) {
  using Conditions = std::pair<std::string, std::string>;  // the problem's hash and the runtime's version
  std::map<std::pair<std::string, std::string>, Conditions> today;
  std::vector<std::string> stale;
  for (const auto& [submission, verdict] : submissions) {
    const auto [known, is_new] = today.try_emplace({submission.problem_id, submission.lang});
    try {
      if (is_new) {
        const auto problem = core_.problem(submission.problem_id);
        const Language& language = core_.language(*problem, submission.lang);
        known->second = {core_.judge.fingerprint(*problem, language), language.version()};
      }
    } catch (const std::exception&) {
      // Then it counts as stale, and the re-judge says why it cannot be done.
    }
    if (known->second != Conditions{verdict.value().problem_hash, verdict.value().runtime_version})
      stale.push_back(submission.id);
  }
  return stale;
}

void Rejudger::start(const SubmissionFilter& filter, bool only_stale, bool dry_run,
                     std::shared_ptr<Responder> responder) {
  std::vector<ListedSubmission> chosen = core_.ledger.list_submissions(filter);
  Batch batch{.dry_run = dry_run, .responder = std::move(responder)};
  batch.still_pending = std::erase_if(chosen, [](const ListedSubmission& each) { return !each.verdict; });
  // Its attempt was given back, so a verdict now would be one too many.
  std::erase_if(chosen,
                [](const ListedSubmission& each) { return each.verdict.value().failure.has_value(); });

  std::vector<std::string> ids;
  if (only_stale) {
    ids = stale_among(chosen);
  } else {
    for (const ListedSubmission& each : chosen) ids.push_back(each.submission.id);
  }
  for (std::string& id : ids) batch.items.push_back({.submission_id = std::move(id)});

  const std::lock_guard lock{mutex_};
  if (!dry_run) core_.ledger.want_rejudges(batch.items);
  batch.responder->progress(0, batch.items.size(), "re-judging");
  batches_.push_back(std::move(batch));
  advance();
}

std::size_t Rejudger::waiting() {
  const std::lock_guard lock{mutex_};
  std::size_t count = 0;
  for (const Batch& batch : batches_) count += batch.items.size() - batch.ended;
  return count;
}

// Keeps a few submissions in the scheduler, so that sources are loaded only as they are needed.
void Rejudger::advance() {
  const auto window = 2 * static_cast<std::size_t>(core_.config.workers);
  while (!batches_.empty()) {
    Batch& batch = batches_.front();
    if (batch.dry_run && batch.responder->over()) batch.items.resize(batch.started);
    while (batch.started < batch.items.size() && batch.started - batch.ended < window)
      begin(batch, batch.started++);
    if (batch.ended < batch.items.size()) return;
    if (batch.responder) {
      batch.responder->reply({{"dry_run", batch.dry_run},
                              {"rejudged", batch.ended - batch.failed.size()},
                              {"changed", values_of(batch.changed)},
                              {"failed", values_of(batch.failed)},
                              {"still_pending", batch.still_pending}});
    }
    batches_.pop_front();
  }
}

// A step that throws ends its item, with the earlier verdict left standing.
void Rejudger::attempt(Batch& batch, std::size_t index, const std::function<void()>& step) {
  const WantedRejudge& item = batch.items[index];
  try {
    return step();
  } catch (const std::exception& error) {
    log::error("submission " + item.submission_id + " was not re-judged: " + error.what());
    batch.failed[index] = {{"submission_id", item.submission_id}, {"message", error.what()}};
    ++batch.ended;
  }
  try {
    core_.ledger.drop_rejudge(item);
  } catch (const StorageError&) {
    // It stays wanted, for the next start.
  }
}

void Rejudger::begin(Batch& batch, std::size_t index) {
  attempt(batch, index, [&] {
    const Submission submission = core_.ledger.find_submission(batch.items[index].submission_id).value();
    auto problem = problem_for_admin(core_, submission.problem_id);
    const Language& language = core_.language(*problem, submission.lang);
    core_.judge.judge(
        {std::move(problem),
         &language,
         submission.source,
         {.name = "rejudge", .background = true, .run = submission.run.run_id, .hidden = true}},
        [](std::size_t, std::size_t) {},
        [this, &batch, index, submission](const Result& judgement) {
          const std::lock_guard lock{mutex_};
          attempt(batch, index, [&] { store(batch, index, submission, judgement); });
          if (batch.responder) batch.responder->progress(batch.ended, batch.items.size(), "re-judging");
          advance();
        });
  });
}

void Rejudger::store(Batch& batch, std::size_t index, const Submission& submission, const Result& judgement) {
  if (judgement.failure) throw std::runtime_error{"a machine failure; judged's log has the cause"};
  const Json before = standing(core_.ledger.latest_judgement(submission.id).value());
  if (!batch.dry_run) {
    Json fields = result_fields(submission, judgement);
    fields["event"] = "rejudge";
    core_.ledger.record_rejudge(batch.items[index], judgement,
                                log_line(submission.run, "rejudge", time_now(), fields));
    core_.log.write_owed_lines();
  }
  if (const Json after = standing(judgement); after != before) {
    batch.changed[index] = {{"submission_id", submission.id},
                            {"run_id", submission.run.run_id},
                            {"problem_id", submission.problem_id},
                            {"before", before},
                            {"after", after}};
  }
  ++batch.ended;
}

}  // namespace judged
