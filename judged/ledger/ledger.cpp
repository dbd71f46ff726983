#include "judged/ledger/ledger.hpp"

#include <fmt/core.h>

#include <sstream>

#include "judged/ledger/schema.hpp"
#include "model/codec.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

using Row = Database::Row;
using protocol::Refusal;

std::string encode_points(const std::vector<TestResult>& points) {
  std::string text;
  for (const TestResult& point : points) {
    text += fmt::format("{} {} {} {}\n", name_of(point.verdict), point.cpu.count(), point.memory.count,
                        point.score);
  }
  return text;
}

std::vector<TestResult> decode_points(const std::string& text) {
  std::vector<TestResult> points;
  std::istringstream lines{text};
  std::string status;
  Micros::rep cpu = 0;
  for (TestResult point; lines >> status >> cpu >> point.memory.count >> point.score;
       points.push_back(point)) {
    point.verdict = parse_verdict(status).value();
    point.cpu = Micros{cpu};
  }
  return points;
}

}  // namespace

void require_same_run(const RunIdentity& fixed, const RunIdentity& claimed) {
  if (fixed == claimed) return;
  throw Refusal{"forbidden", fmt::format("The run {} belongs to the model {} in {} mode. Set MODEL_NAME and "
                                         "MODE to match, or use another RUN_ID.",
                                         in_quotes(fixed.run_id), in_quotes(fixed.model_name), fixed.mode)};
}

Ledger::Ledger(const std::filesystem::path& file) : database_{file}, reader_{file} {
  bring_up_to_date(database_, file);
  source_bytes_ = source_bytes_in(reader_);  // which has it open its files while they are in place
  database_.remember_files();
}

std::string Ledger::last_archived(std::string_view run_id, std::string_view problem_id) {
  return fmt::format(
      "(SELECT max(r.last_archived, coalesce(a.last_archived, 0)) FROM runs AS r "
      "LEFT JOIN activity AS a ON a.run_id = r.run_id AND a.problem_id = {} WHERE r.run_id = {})",
      problem_id, run_id);
}

std::string Ledger::submission_columns() {
  return "id, run_id, model_name, mode, problem_id, lang, md5, number, submitted_at, submissions.key <= " +
         last_archived();
}

// Those of the run ?1 at the problem ?2.
std::string Ledger::from_attempts() {
  return " FROM submissions WHERE run_id = ?1 AND problem_id = ?2 AND state != 'machine_failure' AND key > " +
         last_archived("?1", "?2");
}

std::string Ledger::rescue() {
  const std::lock_guard lock{mutex_};
  return database_.rescue();
}

void Ledger::refuse_if_lost() const {
  if (loss().empty()) return;
  throw Refusal{"internal",
                "judged cannot store this, as its ledger has been deleted or replaced. No attempt was used. "
                "Tell its operator; `judgectl doctor` has the fix."};
}

std::optional<RunRecord> Ledger::find_run(const std::string& run_id) {
  const std::lock_guard lock{mutex_};
  std::optional<RunRecord> run;
  database_.run("SELECT model_name, mode, token_hash FROM runs WHERE run_id = ?", {run_id},
                [&](const Row& row) {
                  run = {{run_id, row.bytes(0), row.bytes(1)}, row.bytes(2)};
                });
  return run;
}

std::optional<RunIdentity> Ledger::run_with_token(const std::string& token_hash) {
  const std::lock_guard lock{mutex_};
  std::optional<RunIdentity> run;
  database_.run("SELECT run_id, model_name, mode FROM runs WHERE token_hash = ?", {token_hash},
                [&](const Row& row) {
                  run = {row.bytes(0), row.bytes(1), row.bytes(2)};
                });
  return run;
}

void Ledger::fix_run(const RunIdentity& run) {
  if (const auto fixed = find_run(run.run_id)) return require_same_run(fixed->identity, run);
  database_.run("INSERT INTO runs (run_id, model_name, mode, created_at) VALUES (?, ?, ?, ?)",
                {run.run_id, run.model_name, run.mode, time_now().count()});
}

void Ledger::mark_initialised(const std::string& run_id, const std::string& problem_id) {
  const std::lock_guard lock{mutex_};
  database_.run(
      "INSERT INTO activity (run_id, problem_id, initialised) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET "
      "initialised = 1",
      {run_id, problem_id});
}

bool Ledger::is_initialised(const std::string& run_id, const std::string& problem_id) {
  const std::lock_guard lock{mutex_};
  return database_.number("SELECT initialised FROM activity WHERE run_id = ? AND problem_id = ?",
                          {run_id, problem_id}) != 0;
}

int Ledger::count_run_test(const RunIdentity& run, const std::string& problem_id) {
  const std::lock_guard lock{mutex_};
  fix_run(run);
  return static_cast<int>(
      database_.number("INSERT INTO activity (run_id, problem_id, run_tests) VALUES (?, ?, 1) "
                       "ON CONFLICT DO UPDATE SET run_tests = run_tests + 1 RETURNING run_tests",
                       {run.run_id, problem_id}));
}

int Ledger::attempts(const std::string& run_id, const std::string& problem_id) {
  const std::lock_guard lock{mutex_};
  return static_cast<int>(database_.number("SELECT count(*)" + from_attempts(), {run_id, problem_id}));
}

void Ledger::accept(Submission& submission, int max_attempts, Bytes max_stored_sources) {
  const std::lock_guard lock{mutex_};
  const std::string& run_id = submission.run.run_id;
  database_.durably([&] {
    fix_run(submission.run);
    // Before the quota, so that a client that lost the reply to its last attempt can still learn its id.
    database_.run("SELECT id" + from_attempts() + " AND lang = ?3 AND md5 = ?4",
                  {run_id, submission.problem_id, submission.lang, submission.md5}, [](const Row& row) {
                    throw Refusal{
                        "duplicate",
                        "This is a duplicate of the code already submitted as submission_id " + row.bytes(0) +
                            ". No attempt was used. Call get_result for its verdict, or change the code."};
                  });
    submission.number = attempts(run_id, submission.problem_id) + 1;
    if (submission.number > max_attempts) {
      throw Refusal{
          "quota",
          fmt::format("No submissions remain for {}: the limit in {} mode is {}. Go on to another problem.",
                      submission.problem_id, submission.run.mode, max_attempts)};
    }
    refuse_if_lost();
    if (source_bytes_ + submission.source.size() > max_stored_sources.count) {
      throw Refusal{"quota",
                    "judged has stored as much source code as constraints.max_stored_sources_mb allows. No "
                    "attempt was used. Ask its operator to raise that."};
    }
    database_.run(
        "INSERT INTO submissions (id, run_id, problem_id, lang, md5, number, submitted_at, state, source) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, 'pending', ?)",
        {submission.id, run_id, submission.problem_id, submission.lang, submission.md5, submission.number,
         submission.submitted_at.count(), Database::Blob{submission.source.code}});
    for (const File& file : submission.source.files) {
      database_.run("INSERT INTO submitted_files (submission_id, path, content) VALUES (?, ?, ?)",
                    {submission.id, file.path, Database::Blob{file.bytes}});
    }
  });
  source_bytes_ += submission.source.size();
}

Submission Ledger::read_submission(const Row& row) {
  return {.id = row.bytes(0),
          .run = {row.bytes(1), row.bytes(2), row.bytes(3)},
          .problem_id = row.bytes(4),
          .lang = row.bytes(5),
          .md5 = row.bytes(6),
          .number = static_cast<int>(row.integer(7)),
          .submitted_at = Micros{row.integer(8)},
          .archived = row.integer(9) != 0};
}

Result Ledger::read_verdict(const Row& row, int first_column) {
  return {.verdict = parse_verdict(row.bytes(first_column)).value(),
          .score = row.real(first_column + 1),
          .total_score = row.real(first_column + 2),
          .failure = row.integer(first_column + 3) != 0 ? std::optional{Failure{}} : std::nullopt,
          .runtime_version = row.bytes(first_column + 4),
          .problem_hash = row.bytes(first_column + 5),
          .judged_at = Micros{row.integer(first_column + 6)}};
}

std::optional<Submission> Ledger::find_submission(const std::string& id) {
  const std::lock_guard lock{mutex_};
  std::optional<Submission> found;
  database_.run(fmt::format("SELECT {}, source FROM submissions JOIN runs USING (run_id) WHERE id = ?",
                            submission_columns()),
                {id}, [&](const Row& row) {
                  found.emplace(read_submission(row)).source.code = row.bytes(submission_column_count);
                });
  database_.run("SELECT path, content FROM submitted_files WHERE submission_id = ? ORDER BY key", {id},
                [&](const Row& row) {
                  found.value().source.files.push_back({row.bytes(0), row.bytes(1)});
                });
  return found;
}

std::optional<Result> Ledger::latest_result(const std::string& id) {
  const std::lock_guard lock{mutex_};
  std::optional<Result> found;
  database_.run(fmt::format("SELECT {}, points, compile_output, extras FROM verdicts WHERE submission_id = ? "
                            "ORDER BY key DESC LIMIT 1",
                            verdict_columns),
                {id}, [&](const Row& row) {
                  found = read_verdict(row, 0);
                  found->tests = decode_points(row.bytes(verdict_column_count));
                  found->compile_output = row.bytes(verdict_column_count + 1);
                  if (const std::string extras = row.bytes(verdict_column_count + 2); !extras.empty())
                    decode_breakdown(parse_json(extras), *found);
                });
  return found;
}

std::vector<std::string> Ledger::pending_ids() {
  const std::lock_guard lock{mutex_};
  std::vector<std::string> ids;
  database_.run("SELECT id FROM submissions WHERE state = 'pending' ORDER BY key", {},
                [&](const Row& row) { ids.push_back(row.bytes(0)); });
  return ids;
}

void Ledger::record(const Submission& submission, const Result& result, const std::string& log_line) {
  const std::lock_guard lock{mutex_};
  database_.durably([&] {
    database_.run("UPDATE submissions SET state = ? WHERE id = ?",
                  {result.failure ? "machine_failure" : "judged", submission.id});
    add_verdict(submission.id, result, log_line, true);
  });
}

void Ledger::add_verdict(const std::string& id, const Result& result, const std::string& log_line,
                         bool starts_log) {
  database_.run(fmt::format("INSERT INTO verdicts (submission_id, {}, points, compile_output, extras) VALUES "
                            "(?, ?, ?, ?, ?, ?, "
                            "?, ?, ?, ?, ?)",
                            verdict_columns),
                {id, name_of(result.verdict), result.score, result.total_score,
                 std::int64_t{result.failure.has_value()}, result.runtime_version, result.problem_hash,
                 time_now().count(), encode_points(result.tests),
                 Database::Blob{result.verdict == Verdict::CE ? std::string_view{result.compile_output} : ""},
                 to_text(encode_breakdown(result))});
  database_.run(
      "INSERT INTO owed_lines (run_id, line, starts_log) SELECT run_id, ?, ? FROM submissions WHERE id = ?",
      {log_line, std::int64_t{starts_log}, id});
}

std::vector<OwedLine> Ledger::owed_lines() {
  const std::lock_guard lock{mutex_};
  std::vector<OwedLine> lines;
  database_.run("SELECT key, run_id, line, starts_log FROM owed_lines ORDER BY key", {}, [&](const Row& row) {
    lines.push_back({row.integer(0), row.bytes(1), row.bytes(2), row.integer(3) != 0});
  });
  return lines;
}

void Ledger::mark_logged(const OwedLine& line) {
  const std::lock_guard lock{mutex_};
  database_.run("DELETE FROM owed_lines WHERE key = ?", {line.key});
}

}  // namespace judged
