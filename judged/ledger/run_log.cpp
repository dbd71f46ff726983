#include "judged/ledger/run_log.hpp"

#include <algorithm>
#include <fstream>

#include "base/file.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "judged/host/file_replacement.hpp"

namespace judged {
namespace {

Json problem_of(const std::string& line) {
  try {
    const Json fields = parse_json(line);
    return fields.contains("problem_id") ? fields["problem_id"] : Json{};
  } catch (const BadJson&) {
    return nullptr;
  }
}

// Both files are on the disk before either is put in place, so a full disk changes nothing.
std::size_t move_lines(const std::filesystem::path& log, const std::filesystem::path& archive,
                       const std::optional<std::string>& problem_id) {
  std::filesystem::create_directories(archive.parent_path());
  FileReplacement moved{archive, 0640};
  FileReplacement kept{log, 0640};
  std::size_t moved_lines = 0;
  bool keeps_any = false;
  std::ifstream lines{log};
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    const bool moves = !problem_id || problem_of(line) == *problem_id;
    (moves ? moved : kept).write(line += '\n');
    moved_lines += moves ? 1 : 0;
    keeps_any |= !moves;
  }
  if (!lines.eof()) throw_errno("read " + log.string());
  if (moved_lines == 0) return 0;
  moved.sync();
  kept.sync();
  moved.commit();
  if (keeps_any) {
    kept.commit();
  } else {
    std::filesystem::remove(log);
  }
  return moved_lines;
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

bool RunLog::has_line(const OwedLine& line) const {
  std::ifstream file{file_of(line.run_id)};
  for (std::string written; std::getline(file, written);) {
    if (written == line.text) return true;
  }
  return false;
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
  attempt([&] { lines = ledger_.owed_lines(); });
  // One log that cannot be written holds up no other, but its own lines keep their order.
  std::set<std::string> stuck;
  for (const OwedLine& line : lines) {
    if (!stuck.insert(line.run_id).second) continue;
    attempt([&] {
      if ((line.starts_log || has_log(line.run_id)) && (!may_have_been_written_ || !has_line(line))) {
        if (::fdatasync(write_line(line.run_id, line.text).get()) != 0)
          throw_errno("sync " + file_of(line.run_id).string());
      }
      ledger_.mark_logged(line);
      stuck.erase(line.run_id);
    });
  }
  may_have_been_written_ = behind_ = !all_written;
  if (behind_) retry_.schedule();
  return all_written;
}

// The log goes first: if a crash comes between, the quotas stay as they were and the reset can be repeated.
RunLog::Archived RunLog::reset_run(const std::string& run_id, const std::optional<std::string>& problem_id) {
  const std::lock_guard lock{mutex_};
  if (!write_owed_lines()) throw StorageError{"results still wait to be logged; is the disk full?"};
  Archived archived{.file = folder_ / "archive" / (run_id + "." + iso_time(time_now()) + ".jsonl")};
  if (has_log(run_id)) archived.lines = move_lines(file_of(run_id), archived.file, problem_id);
  archived.submissions = ledger_.reset_run(run_id, problem_id);
  return archived;
}

}  // namespace judged
