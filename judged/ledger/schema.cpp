#include "judged/ledger/schema.hpp"

#include <fmt/core.h>

#include <array>

namespace judged {
namespace {

// Step N takes a ledger from version N to N + 1. A released step never changes. Times are microseconds since
// 1970.
constexpr std::array steps{R"(
CREATE TABLE runs (
  run_id TEXT PRIMARY KEY,
  model_name TEXT NOT NULL,
  mode TEXT NOT NULL,
  token_hash TEXT,
  created_at INTEGER NOT NULL
);
CREATE TABLE activity (
  run_id TEXT NOT NULL,
  problem_id TEXT NOT NULL,
  initialised INTEGER NOT NULL DEFAULT 0,
  run_tests INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (run_id, problem_id)
);
CREATE TABLE submissions (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  run_id TEXT NOT NULL REFERENCES runs,
  problem_id TEXT NOT NULL,
  lang TEXT NOT NULL,
  md5 TEXT NOT NULL,
  number INTEGER NOT NULL,
  submitted_at INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('pending', 'judged', 'machine_failure')),
  archived INTEGER NOT NULL DEFAULT 0,
  source BLOB NOT NULL
);
CREATE INDEX submissions_by_run ON submissions (run_id, problem_id);
CREATE INDEX pending_submissions ON submissions (key) WHERE state = 'pending';
CREATE VIEW attempts AS SELECT * FROM submissions WHERE state != 'machine_failure' AND NOT archived;
CREATE TABLE verdicts (
  key INTEGER PRIMARY KEY,
  submission_id TEXT NOT NULL REFERENCES submissions (id),
  judged_at INTEGER NOT NULL,
  final_status TEXT NOT NULL,
  score REAL NOT NULL,
  total_score REAL NOT NULL,
  machine_failure INTEGER NOT NULL,
  runtime_version TEXT NOT NULL,
  problem_hash TEXT NOT NULL,
  compile_output BLOB NOT NULL,
  extras TEXT NOT NULL,  -- a JSON object, or empty
  points TEXT NOT NULL  -- a line for each: status, CPU microseconds, bytes of memory, score
);
CREATE INDEX verdicts_by_submission ON verdicts (submission_id);
CREATE TABLE owed_lines (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id TEXT NOT NULL,
  starts_log INTEGER NOT NULL,
  line TEXT NOT NULL
);
CREATE TABLE wanted_rejudges (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  submission_id TEXT NOT NULL REFERENCES submissions (id)
);
)",
                           R"(
-- A reset notes the key of the last submission that it archives, for the run or for one problem of it, and so
-- rewrites no submission. submissions.archived is no longer used; dropping it would rewrite them all.
ALTER TABLE runs ADD COLUMN last_archived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE activity ADD COLUMN last_archived INTEGER NOT NULL DEFAULT 0;
INSERT INTO activity (run_id, problem_id, last_archived)
  SELECT run_id, problem_id, max(key) FROM submissions WHERE archived GROUP BY run_id, problem_id
  ON CONFLICT DO UPDATE SET last_archived = excluded.last_archived;
DROP VIEW attempts;
CREATE INDEX runs_by_token ON runs (token_hash);
CREATE TABLE totals AS SELECT coalesce(sum(length(source)), 0) AS source_bytes FROM submissions;
CREATE TRIGGER count_source AFTER INSERT ON submissions BEGIN
  UPDATE totals SET source_bytes = source_bytes + length(new.source);
END;
)",
                           R"(
CREATE TABLE submitted_files (
  key INTEGER PRIMARY KEY,
  submission_id TEXT NOT NULL REFERENCES submissions (id),
  path TEXT NOT NULL,
  content BLOB NOT NULL
);
CREATE INDEX files_by_submission ON submitted_files (submission_id);
CREATE TRIGGER count_file AFTER INSERT ON submitted_files BEGIN
  UPDATE totals SET source_bytes = source_bytes + length(CAST(new.path AS BLOB)) + length(new.content);
END;
)"};

}  // namespace

std::size_t known_version(Database& database, const std::string& name) {
  const auto version = static_cast<std::size_t>(database.number("PRAGMA user_version"));
  if (version > steps.size()) {
    throw StorageError{fmt::format(
        "the ledger {} has schema version {}, newer than the {} that this judged knows. Upgrade judged.",
        name, version, steps.size())};
  }
  return version;
}

void bring_up_to_date(Database& database, const std::string& name) {
  const std::size_t version = known_version(database, name);
  database.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  for (std::size_t step = version; step < steps.size(); ++step) {
    database.durably(
        [&] { database.run_script(fmt::format("{} PRAGMA user_version = {};", steps.at(step), step + 1)); });
  }
}

std::uint64_t source_bytes_in(Database& database) {
  // The doctor also looks at a ledger that has not been migrated.
  const bool has_totals = database.number("PRAGMA user_version") > 1;
  return static_cast<std::uint64_t>(database.number(
      has_totals ? "SELECT source_bytes FROM totals" : "SELECT sum(length(source)) FROM submissions"));
}

}  // namespace judged
