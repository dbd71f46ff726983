#include "base/database.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <cstdio>

#include "base/file.hpp"
#include "base/time.hpp"

namespace judged {
namespace {

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(Database::Blob blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.empty() ? "" : blob.bytes.data(),
                               blob.bytes.size(), SQLITE_STATIC);
  }
};

}  // namespace

std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Database::Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Database::Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return data == nullptr
             ? ""
             : std::string(data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column)));
}

Database::Database(const std::filesystem::path& file) : name_{file}, connection_{nullptr, sqlite3_close} {
  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(file.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  connection_.reset(connection);
  check(status);
  sqlite3_busy_timeout(connection, 5000);
}

Database::~Database() {
  try {
    if (!loss().empty()) rescue();
  } catch (...) {
    std::fputs("a lost database could not be rescued\n", stderr);
  }
}

void Database::remember_files() { files_ = {KnownFile{name_}, KnownFile{name_ + "-wal"}}; }

std::string Database::loss() const {
  for (const KnownFile& file : files_) {
    if (std::string lost = file.loss(); !lost.empty()) return lost;
  }
  return "";
}

std::string Database::rescue() {
  if (rescued_copy_.empty()) rescued_copy_ = name_ + ".rescued-" + iso_time(time_now());
  const std::string partial = rescued_copy_ + ".part";
  try {
    // A log that is left behind would be applied to whatever file next has the database's name.
    run_script("PRAGMA wal_checkpoint(TRUNCATE)");
    std::filesystem::create_directories(std::filesystem::absolute(name_).parent_path());
    run("VACUUM INTO ?", {partial});
    if (::fsync(open_file(partial).get()) != 0) throw_errno("sync " + partial);
    std::filesystem::rename(partial, rescued_copy_);
    return "What it held is saved in " + rescued_copy_ +
           ". Stop the program, delete any -wal and -shm file there, rename the copy to " + name_ +
           ", and start again.";
  } catch (const std::runtime_error& error) {
    ::unlink(partial.c_str());
    return std::string{"What it held could not be saved ("} + error.what() +
           "). Mend that and stop the program, which tries again to write " + rescued_copy_ + ".";
  }
}

void Database::check(int status) const {
  if (status != SQLITE_OK && status != SQLITE_DONE)
    throw StorageError{name_ + ": " + sqlite3_errmsg(connection_.get())};
}

void Database::run_script(const std::string& statements) {
  check(sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

void Database::run(const std::string& statement, const std::vector<Value>& values,
                   const std::function<void(const Row&)>& on_row) {
  constexpr std::size_t max_idle_statements = 100;
  // Taken out while it runs, since `on_row` may run the same text.
  auto idle = idle_statements_.extract(statement);
  sqlite3_stmt* prepared = idle ? idle.mapped().release() : nullptr;
  if (!idle) check(sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &prepared, nullptr));
  Statement owner{prepared, sqlite3_finalize};
  int index = 0;
  for (const Value& value : values) check(std::visit(Binder{prepared, ++index}, value));
  int status = 0;
  while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
    if (on_row) on_row(Row{prepared});
  }
  check(status);
  sqlite3_reset(prepared);
  sqlite3_clear_bindings(prepared);
  if (idle_statements_.size() == max_idle_statements) idle_statements_.clear();
  idle_statements_.try_emplace(statement, std::move(owner));
}

std::int64_t Database::number(const std::string& statement, const std::vector<Value>& values) {
  std::int64_t found = 0;
  run(statement, values, [&](const Row& row) { found = row.integer(0); });
  return found;
}

void Database::atomically(const std::function<void()>& writes) {
  run("BEGIN IMMEDIATE");
  try {
    writes();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::durably(const std::function<void()>& writes) {
  run_script("PRAGMA synchronous = FULL");
  atomically(writes);
  run_script("PRAGMA synchronous = NORMAL");
}

}  // namespace judged
