#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "base/storage.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace judged {

// Usually a full disk.
struct StorageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One SQLite connection. Not thread-safe. Throws StorageError.
class Database {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string_view, Blob>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_{statement} {}
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string bytes(int column) const;  // null is ""

   private:
    sqlite3_stmt* statement_;
  };

  explicit Database(const std::filesystem::path& file);
  // Renews the rescued copy, if the file is lost.
  ~Database();

  void run_script(const std::string& statements);
  void run(const std::string& statement, const std::vector<Value>& values = {},
           const std::function<void(const Row&)>& on_row = {});
  // The first column of the last row, or 0.
  std::int64_t number(const std::string& statement, const std::vector<Value>& values = {});

  // All or nothing.
  void atomically(const std::function<void()>& writes);
  // The same, and on the disk when it returns. Other writes outlast the process but not a power cut.
  void durably(const std::function<void()>& writes);

  // Call it once the write-ahead log is in use.
  void remember_files();
  // Which of those files has been deleted or replaced, or "". SQLite would go on writing to it, and all would
  // be gone at the end. Thread-safe.
  std::string loss() const;
  // Copies what the connection still sees to a new file. Returns what its operator should do, in either case.
  std::string rescue();

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void check(int status) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  // By their text. Compiling a small statement costs more than running it.
  std::unordered_map<std::string, Statement> idle_statements_;
  std::vector<KnownFile> files_;
  std::string rescued_copy_;
};

}  // namespace judged
