#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace judged::report {

// The part of one run's log that could not be used.
struct LogDamage {
  std::string run;
  std::size_t unreadable_lines{};
  std::size_t first_unreadable_line{};  // from 1
  std::string error;                    // why the file could not be read to its end, or ""
};

struct Logs {
  std::vector<Run> runs;  // by id
  std::vector<LogDamage> damage;
};

// Reads each <run>.jsonl directly in `runs_dir`, or only that of `only_run`. A missing folder has no logs;
// one that cannot be listed throws std::system_error.
Logs read_logs(const std::filesystem::path& runs_dir, const std::optional<std::string>& only_run = {});

}  // namespace judged::report
