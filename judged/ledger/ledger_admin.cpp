// The ledger's part in admin requests: runs, listings, re-judges and resets.

#include <fmt/core.h>

#include <span>
#include <thread>

#include "base/json.hpp"
#include "judged/ledger/ledger.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

using Row = Database::Row;

constexpr std::int64_t submissions_per_page = 5000;
constexpr std::size_t rejudges_per_transaction = 2000;

Database::Value or_null(const std::optional<std::string>& text) {
  return text ? Database::Value{*text} : nullptr;
}

}  // namespace

void require_unarchived(const Submission& submission) {
  if (submission.archived) throw std::runtime_error{"its run was reset meanwhile"};
}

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
  const std::lock_guard lock{reader_mutex_};
  std::vector<RunRecord> runs;
  reader_.run(
      "SELECT runs.run_id, model_name, mode, token_hash, created_at, count(key), count(DISTINCT problem_id) "
      "FROM runs LEFT JOIN submissions ON submissions.run_id = runs.run_id AND state != 'machine_failure' "
      "AND key > " +
          last_archived() + " GROUP BY runs.run_id ORDER BY created_at",
      {}, [&](const Row& row) {
        runs.push_back({{row.bytes(0), row.bytes(1), row.bytes(2)},
                        row.bytes(3),
                        Micros{row.integer(4)},
                        row.integer(5),
                        row.integer(6)});
      });
  return runs;
}

SubmissionCount Ledger::count_unarchived(Database& database, const RunScope& scope, std::int64_t after) {
  SubmissionCount counted;
  // A count that goes on from an earlier one has only the newest rows to read.
  database.run(fmt::format("SELECT count(*), (SELECT max(key) FROM submissions) FROM submissions {} "
                           "WHERE run_id = ?1 AND {} AND key > ?3 AND key > {}",
                           after > 0 ? "NOT INDEXED" : "", scope.problem_id ? "problem_id = ?2" : "true",
                           last_archived("?1", scope.problem_id ? "?2" : "submissions.problem_id")),
               {scope.run_id, or_null(scope.problem_id), after}, [&](const Row& row) {
                 counted = {row.integer(0), row.integer(1)};
               });
  return counted;
}

SubmissionCount Ledger::count_unarchived(const RunScope& scope) {
  const std::lock_guard lock{reader_mutex_};
  return count_unarchived(reader_, scope, 0);
}

std::int64_t Ledger::reset_run(const RunScope& scope, SubmissionCount counted) {
  const std::lock_guard lock{mutex_};
  const SubmissionCount since = count_unarchived(database_, scope, counted.last_key);
  database_.durably([&] {
    if (scope.problem_id) {
      return database_.run("REPLACE INTO activity (run_id, problem_id, last_archived) VALUES (?, ?, ?)",
                           {scope.run_id, *scope.problem_id, since.last_key});
    }
    database_.run("DELETE FROM activity WHERE run_id = ?", {scope.run_id});
    database_.run("UPDATE runs SET last_archived = ? WHERE run_id = ?", {since.last_key, scope.run_id});
  });
  return counted.count + since.count;
}

std::vector<std::string> Ledger::ids_starting_with(const std::string& start) {
  const std::lock_guard lock{mutex_};
  std::vector<std::string> ids;
  database_.run("SELECT id FROM submissions WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 != '' LIMIT 2", {start},
                [&](const Row& row) { ids.push_back(row.bytes(0)); });
  return ids;
}

SubmissionPage Ledger::list_submissions(const SubmissionFilter& filter, std::int64_t after) {
  // A name with brackets in it also matches itself.
  std::string wanted =
      "submissions.run_id IN (SELECT run_id FROM runs WHERE ?2 IS NULL OR run_id = ?2 OR run_id GLOB ?2)";
  if (filter.problem) {
    const bool is_glob = filter.problem->find_first_of("*?[") != std::string::npos;
    wanted += is_glob ? " AND (problem_id = ?3 OR problem_id GLOB ?3)" : " AND problem_id = ?3";
  }
  if (!filter.ids.empty()) wanted = "id IN (SELECT value FROM json_each(?1)) AND +" + wanted;
  const std::string ids = to_text(filter.ids);
  std::vector<Database::Value> values{ids, or_null(filter.run), or_null(filter.problem),
                                      submissions_per_page};

  const std::lock_guard lock{reader_mutex_};
  // An index finds a few quickly, but would have all of many sorted again for each page.
  const bool many =
      reader_.number("SELECT 1 FROM submissions WHERE " + wanted + " LIMIT 1 OFFSET ?4", values) != 0;
  values.emplace_back(after);
  SubmissionPage page;
  page.listed.reserve(submissions_per_page);
  reader_.run(
      fmt::format(
          "SELECT {}, {}, submissions.key FROM submissions {} CROSS JOIN runs USING (run_id) "
          "LEFT JOIN verdicts ON verdicts.key = (SELECT max(key) FROM verdicts WHERE submission_id = id) "
          "WHERE {} AND +submissions.key > {} AND submissions.key > ?5 ORDER BY submissions.key LIMIT ?4",
          submission_columns(), verdict_columns, many ? "NOT INDEXED" : "", wanted,
          filter.with_archived ? "0" : last_archived()),
      values, [&](const Row& row) {
        page.listed.push_back({read_submission(row)});
        if (!row.bytes(submission_column_count).empty())
          page.listed.back().verdict = read_verdict(row, submission_column_count);
        if (std::ssize(page.listed) == submissions_per_page)
          page.next = row.integer(submission_column_count + verdict_column_count);
      });
  return page;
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
  for (std::span<WantedRejudge> rest{items}; !rest.empty();) {
    const auto some = rest.first(std::min(rest.size(), rejudges_per_transaction));
    rest = rest.subspan(some.size());
    // A mutex goes to whoever asks first, not to who has waited longest.
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
    const std::lock_guard lock{mutex_};
    database_.durably([&] {
      for (WantedRejudge& item : some) {
        item.key = database_.number("INSERT INTO wanted_rejudges (submission_id) VALUES (?) RETURNING key",
                                    {item.submission_id});
      }
    });
  }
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

void Ledger::drop_rejudge(const WantedRejudge& item) {
  const std::lock_guard lock{mutex_};
  database_.run("DELETE FROM wanted_rejudges WHERE key = ?", {item.key});
}

void Ledger::record_rejudge(const WantedRejudge& item, const Result& result, const std::string& log_line) {
  const std::lock_guard lock{mutex_};
  database_.durably([&] {
    require_unarchived(find_submission(item.submission_id).value());
    drop_rejudge(item);
    add_verdict(item.submission_id, result, log_line, false);
  });
}

}  // namespace judged
