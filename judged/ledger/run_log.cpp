#include "judged/ledger/run_log.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "base/file.hpp"
#include "base/log.hpp"
#include "judged/ledger/log_split.hpp"

namespace judged {
namespace {

dev_t disk_of(const std::filesystem::path& folder) {
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0) throw_errno("read " + folder.string());
  return status.st_dev;
}

std::size_t count_lines(const std::filesystem::path& file) {
  std::ifstream lines{file};
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) count += line.empty() ? 0 : 1;
  return count;
}

}  // namespace

bool is_valid_run_id(std::string_view run_id) {
  const auto unsafe = [](unsigned char byte) { return byte < ' ' || byte == '/' || byte == '\\'; };
  return !run_id.empty() && run_id.size() <= 200 && run_id != "." && run_id != ".." &&
         std::ranges::none_of(run_id, unsafe);
}

Fd RunLog::write_line(const std::string& run_id, const std::string& line) const {
  std::filesystem::create_directories(folder_);
  Fd file = open_file(file_of(run_id), O_RDWR | O_CREAT | O_APPEND, 0640);
  const auto size = static_cast<off_t>(file_size(file.get()));
  char last = '\n';
  const bool torn = size > 0 && ::pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
  try {
    write_all(file.get(), (torn ? "\n" : "") + line + "\n");
  } catch (...) {
    if (::ftruncate(file.get(), size) != 0) log::error("a torn line stays in " + file_of(run_id).string());
    throw;
  }
  return file;
}

void RunLog::append(const std::string& run_id, const std::string& line) {
  const std::lock_guard lock{mutex_};
  try {
    write_line(run_id, line);
  } catch (const std::exception& error) {
    log::error("a line of " + file_of(run_id).string() + " is lost: " + error.what());
  }
}

void RunLog::append_durably(const std::string& run_id, const Words& lines) {
  if (lines.empty()) return;
  const std::lock_guard lock{mutex_};
  if (::fdatasync(write_line(run_id, join(lines, "\n")).get()) != 0)
    throw_errno("sync " + file_of(run_id).string());
}

// A crash may have come between writing a line and noting that.
void RunLog::find_written(const std::vector<OwedLine>& lines) {
  std::map<std::string, std::map<std::string_view, std::int64_t>> keys_by_run;
  for (const OwedLine& line : lines) keys_by_run[line.run_id].emplace(line.text, line.key);
  for (const auto& [run_id, keys] : keys_by_run) {
    std::ifstream file{file_of(run_id)};
    for (std::string text; std::getline(file, text);) {
      if (const auto owed = keys.find(text); owed != keys.end()) written_.insert(owed->second);
    }
  }
}

bool RunLog::write_owed_lines() {
  const std::lock_guard lock{mutex_};
  bool all_written = true;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      if (std::exchange(all_written, false) && !behind_)
        log::error(std::string{"results wait to be logged: "} + error.what());
    }
  };
  std::vector<OwedLine> lines;
  attempt([&] {
    lines = ledger_.owed_lines();
    if (std::exchange(just_started_, false)) find_written(lines);
  });
  // One log that cannot be written holds up no other, but its own lines keep their order.
  std::set<std::string> stuck;
  for (const OwedLine& line : lines) {
    if (!stuck.insert(line.run_id).second) continue;
    attempt([&] {
      if ((line.starts_log || has_log(line.run_id)) && !written_.contains(line.key)) {
        const Fd file = write_line(line.run_id, line.text);
        written_.insert(line.key);
        if (::fdatasync(file.get()) != 0) throw_errno("sync " + file_of(line.run_id).string());
      }
      ledger_.mark_logged(line);
      written_.erase(line.key);
      stuck.erase(line.run_id);
    });
  }
  behind_ = !all_written;
  if (behind_) retry_.schedule();
  return all_written;
}

RunLog::Archived RunLog::reset_run(const RunScope& scope, const WhileSettled& while_settled) {
  const std::lock_guard one_reset{reset_mutex_};
  while_settled([] {});  // to refuse before the long part
  const std::filesystem::path log = file_of(scope.run_id);
  Archived archived{.file = folder_ / "archive" / (scope.run_id + "." + iso_time(time_now()) + ".jsonl")};
  std::optional<LogSplit> split;
  const auto prepare = [&] {
    if (split || !exists(log)) return;
    std::filesystem::create_directories(archived.file.parent_path());
    // Renaming a link would move none of its lines.
    if (scope.problem_id || is_symlink(log) || disk_of(log) != disk_of(archived.file.parent_path()))
      split.emplace(log, archived.file, scope.problem_id).catch_up();
  };
  prepare();
  const SubmissionCount counted = ledger_.count_unarchived(scope);

  // The log goes first: if a crash comes between, the quotas stay as they were and the reset can be repeated.
  while_settled([&] {
    const std::lock_guard lock{mutex_};
    if (!write_owed_lines()) throw StorageError{"results still wait to be logged; is the disk full?"};
    prepare();  // the log may be new
    if (split) {
      archived.lines = split->finish();
    } else if (exists(log)) {
      std::filesystem::rename(log, archived.file);
    }
    archived.submissions = ledger_.reset_run(scope, counted);
  });
  if (!split) archived.lines = count_lines(archived.file);
  return archived;
}

}  // namespace judged
