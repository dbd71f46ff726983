#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>

#include "base/fd.hpp"
#include "judged/host/delayed_action.hpp"
#include "judged/ledger/ledger.hpp"
#include "report/log_reader.hpp"

namespace judged {

// The runs' JSONL logs. Thread-safe.
class RunLog {
 public:
  RunLog(std::filesystem::path folder, Ledger& ledger) : folder_{std::move(folder)}, ledger_{ledger} {}

  // For lines that hold no result. A failure is reported on standard error and the line is lost.
  void append(const std::string& run_id, const std::string& line);

  // For lines that reports need. Throws.
  void append_durably(const std::string& run_id, const Words& lines);

  // Writes the lines that the ledger owes, each exactly once. Returns false if some must wait, and
  // then keeps trying by itself.
  bool write_owed_lines();

  struct Archived {
    std::int64_t submissions{};
    std::size_t lines{};
    std::filesystem::path file;
  };
  // Runs a step while none of the run's submissions is under way, or throws.
  using WhileSettled = std::function<void(const std::function<void()>& step)>;
  // Moves the lines of a run, or of one problem in it, into archive/, and clears the same in the ledger. Only
  // a short last step keeps others waiting.
  Archived reset_run(const RunScope& scope, const WhileSettled& while_settled);

  report::LogReader& reader() { return reader_; }

  bool has_log(const std::string& run_id) const { return exists(file_of(run_id)); }

 private:
  std::filesystem::path file_of(const std::string& run_id) const { return folder_ / (run_id + ".jsonl"); }
  Fd write_line(const std::string& run_id, const std::string& line) const;
  void find_written(const std::vector<OwedLine>& lines);

  std::filesystem::path folder_;
  Ledger& ledger_;
  report::LogReader reader_{folder_};
  std::mutex reset_mutex_;
  std::recursive_mutex mutex_;
  bool just_started_{true};
  std::set<std::int64_t> written_;  // the keys of owed lines that stand in their logs already
  bool behind_{};
  DelayedAction retry_{std::chrono::seconds{1}, [this] { write_owed_lines(); }};
};

// Whether it can name a log file.
bool is_valid_run_id(std::string_view run_id);

}  // namespace judged
