#pragma once

#include <filesystem>
#include <mutex>

#include "report/tables.hpp"

namespace judged::report {

// Reports on each <run>.jsonl directly in a folder. It remembers what it has read, so that the next report
// costs only the lines that were added. Thread-safe.
class LogReader {
 public:
  explicit LogReader(std::filesystem::path runs_dir) : runs_dir_{std::move(runs_dir)} {}

  // With `only_run`, no other log is read. A missing folder has no logs; one that cannot be listed throws
  // std::system_error.
  Report report(const Filter& filter = {}, const std::optional<std::string>& only_run = {});

  // The problems that a run has declared.
  std::set<std::string> declared_by(const std::string& run_id);

 private:
  class Log;

  const Run& current(const std::string& run_id);

  std::filesystem::path runs_dir_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Log>> logs_;  // by run
};

}  // namespace judged::report
