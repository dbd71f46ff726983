#include "report/log_folder.hpp"

#include <system_error>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_line_bytes = 4 << 20;
constexpr std::size_t chunk_bytes = 64 << 10;
constexpr std::string_view log_suffix = ".jsonl";

std::map<std::string, fs::path> logs_by_run(const fs::path& runs_dir) {
  std::error_code error;
  const fs::directory_iterator entries{runs_dir, error};
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error{error, "list the run logs in " + runs_dir.string()};
  }
  std::map<std::string, fs::path> logs;
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().extension() == log_suffix && entry.is_regular_file(error)) {
      logs.emplace(entry.path().stem(), entry.path());
    }
  }
  return logs;
}

// A line over max_line_bytes is given with one byte more than that, so that memory stays bounded.
template <class Visitor>
void for_each_line(const fs::path& path, Visitor visit) {
  const Fd file = open_file(path);
  std::vector<char> buffer(chunk_bytes);
  std::string line;
  while (const std::size_t count = read_some(file.get(), buffer)) {
    for (std::string_view chunk{buffer.data(), count};;) {
      const std::size_t end = chunk.find('\n');
      line.append(chunk.substr(0, std::min(end, max_line_bytes + 1 - line.size())));
      if (end == std::string_view::npos) break;
      visit(line);
      line.clear();
      chunk.remove_prefix(end + 1);
    }
  }
  visit(line);
}

void read_log(const std::string& run_id, const fs::path& path, Logs& logs) {
  RunBuilder builder{run_id};
  LogDamage damage{.run = run_id};
  std::size_t line_number = 0;
  bool has_lines = false;
  const auto add = [&](std::string_view text) {
    ++line_number;
    const bool too_long = text.size() > max_line_bytes;
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (!too_long && trim(text).empty()) return;
    if (const auto line = too_long ? std::nullopt : parse_log_line(text)) {
      builder.add(*line);
      has_lines = true;
    } else if (damage.unreadable_lines++ == 0) {
      damage.first_unreadable_line = line_number;
    }
  };
  try {
    for_each_line(path, add);
  } catch (const std::system_error& error) {
    // A log may be deleted at any time, to remove its run from reports.
    if (error.code() != std::errc::no_such_file_or_directory) damage.error = error.code().message();
  }
  if (has_lines) logs.runs.push_back(std::move(builder).finish());
  if (damage.unreadable_lines > 0 || !damage.error.empty()) logs.damage.push_back(std::move(damage));
}

}  // namespace

Logs read_logs(const fs::path& runs_dir, const std::optional<std::string>& only_run) {
  Logs logs;
  for (const auto& [run_id, path] : logs_by_run(runs_dir)) {
    if (!only_run || run_id == *only_run) read_log(run_id, path, logs);
  }
  return logs;
}

}  // namespace judged::report
