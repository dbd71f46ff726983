// The ledger's part in admin requests: runs, listings, re-judges and resets.

#include "judged/ledger/ledger.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

using Row = Database::Row;

Database::Value or_null(const std::optional<std::string>& text) {
  return text ? Database::Value{*text} : nullptr;
}

}  // namespace

void Ledger::create_runs(const std::vector<RunRecord>& runs) {
  const std::lock_guard lock{mutex_};
  refuse_if_lost();
  database_.durably([&] {
    for (const RunRecord& run : runs) {
      const std::string& run_id = run.identity.run_id;
      if (find_run(run_id))
        throw protocol::Refusal{"duplicate", "The run " + in_quotes(run_id) + " exists. Choose another id."};
      fix_run(run.identity);
      database_.run("UPDATE runs SET token_hash = ? WHERE run_id = ?", {run.token_hash, run_id});
    }
  });
}

std::vector<RunRecord> Ledger::list_runs() {
  const std::lock_guard lock{mutex_};
  std::vector<RunRecord> runs;
  database_.run(
      "SELECT run_id, model_name, mode, token_hash, created_at, count(key), count(DISTINCT problem_id) "
      "FROM runs LEFT JOIN attempts USING (run_id) GROUP BY run_id ORDER BY created_at",
      {}, [&](const Row& row) {
        runs.push_back({{row.bytes(0), row.bytes(1), row.bytes(2)},
                        row.bytes(3),
                        Micros{row.integer(4)},
                        row.integer(5),
                        row.integer(6)});
      });
  return runs;
}

std::int64_t Ledger::reset_run(const std::string& run_id, const std::optional<std::string>& problem_id) {
  const std::lock_guard lock{mutex_};
  const std::string scope = " WHERE run_id = ?1 AND (?2 IS NULL OR problem_id = ?2)";
  std::int64_t archived = 0;
  database_.durably([&] {
    database_.run("DELETE FROM activity" + scope, {run_id, or_null(problem_id)});
    database_.run("UPDATE submissions SET archived = 1" + scope + " AND NOT archived",
                  {run_id, or_null(problem_id)});
    archived = database_.number("SELECT changes()");
    database_.run(
        "DELETE FROM wanted_rejudges WHERE (SELECT archived FROM submissions WHERE id = submission_id)");
  });
  return archived;
}

std::vector<std::string> Ledger::ids_starting_with(const std::string& start) {
  const std::lock_guard lock{mutex_};
  std::vector<std::string> ids;
  database_.run("SELECT id FROM submissions WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 != '' LIMIT 2", {start},
                [&](const Row& row) { ids.push_back(row.bytes(0)); });
  return ids;
}

std::vector<ListedSubmission> Ledger::list_submissions(const SubmissionFilter& filter) {
  const std::lock_guard lock{mutex_};
  std::vector<ListedSubmission> listed;
  // A name with brackets in it also matches itself.
  database_.run(
      std::string{"SELECT "} + submission_columns + ", " + verdict_columns +
          " FROM submissions JOIN runs USING (run_id) "
          "LEFT JOIN verdicts ON verdicts.key = (SELECT max(key) FROM verdicts WHERE submission_id = id) "
          "WHERE (?1 IS NULL OR run_id = ?1 OR run_id GLOB ?1) "
          "AND (?2 IS NULL OR problem_id = ?2 OR problem_id GLOB ?2) AND (?3 OR NOT archived) "
          "ORDER BY submissions.key",
      {or_null(filter.run), or_null(filter.problem), std::int64_t{filter.with_archived}},
      [&](const Row& row) {
        if (!filter.ids.empty() && !filter.ids.contains(row.bytes(0))) return;
        listed.push_back({read_submission(row)});
        if (!row.bytes(submission_column_count).empty())
          listed.back().verdict = read_verdict(row, submission_column_count);
      });
  return listed;
}

std::vector<Result> Ledger::history(const std::string& id) {
  const std::lock_guard lock{mutex_};
  std::vector<Result> verdicts;
  database_.run(
      std::string{"SELECT "} + verdict_columns + " FROM verdicts WHERE submission_id = ? ORDER BY key", {id},
      [&](const Row& row) { verdicts.push_back(read_verdict(row, 0)); });
  return verdicts;
}

void Ledger::want_rejudges(std::vector<WantedRejudge>& items) {
  const std::lock_guard lock{mutex_};
  database_.durably([&] {
    for (WantedRejudge& item : items) {
      item.key = database_.number("INSERT INTO wanted_rejudges (submission_id) VALUES (?) RETURNING key",
                                  {item.submission_id});
    }
  });
}

std::vector<WantedRejudge> Ledger::wanted_rejudges() {
  const std::lock_guard lock{mutex_};
  std::vector<WantedRejudge> items;
  database_.run(
      "DELETE FROM wanted_rejudges WHERE key NOT IN (SELECT max(key) FROM wanted_rejudges GROUP BY "
      "submission_id)");
  database_.run("SELECT key, submission_id FROM wanted_rejudges ORDER BY key", {}, [&](const Row& row) {
    items.push_back({row.integer(0), row.bytes(1)});
  });
  return items;
}

bool Ledger::drop_rejudge(const WantedRejudge& item) {
  const std::lock_guard lock{mutex_};
  return database_.number("DELETE FROM wanted_rejudges WHERE key = ? RETURNING 1", {item.key}) == 1;
}

void Ledger::record_rejudge(const WantedRejudge& item, const Result& judgement, const std::string& log_line) {
  const std::lock_guard lock{mutex_};
  database_.durably([&] {
    if (!drop_rejudge(item)) throw std::runtime_error{"its run was reset meanwhile"};
    add_verdict(item.submission_id, judgement, log_line, false);
  });
}

}  // namespace judged
