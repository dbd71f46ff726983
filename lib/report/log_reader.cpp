#include "report/log_reader.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_line_bytes = 4 << 20;
constexpr std::size_t chunk_bytes = 64 << 10;
constexpr std::size_t remembered_end_bytes = 512;
constexpr const char* log_suffix = ".jsonl";

std::set<std::string> logged_runs(const fs::path& runs_dir) {
  std::error_code error;
  const fs::directory_iterator entries{runs_dir, error};
  if (error && error != std::errc::no_such_file_or_directory)
    throw std::system_error{error, "list the run logs in " + runs_dir.string()};
  std::set<std::string> runs;
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().extension() == log_suffix && entry.is_regular_file(error))
      runs.insert(entry.path().stem());
  }
  return runs;
}

std::string bytes_before(int file, std::uint64_t end) {
  std::string bytes(std::min<std::uint64_t>(end, remembered_end_bytes), '\0');
  if (::pread(file, bytes.data(), bytes.size(), static_cast<off_t>(end - bytes.size())) < 0)
    throw_errno("read");
  return bytes;
}

bool same_time(statx_timestamp a, statx_timestamp b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

}  // namespace

// One log, as far as it has been read.
class LogReader::Log {
 public:
  explicit Log(const std::string& run_id) : builder_{run_id} {}

  const Run& run() const { return builder_.run(); }

  // Returns false if the file has changed in another way than by new lines. It must then be read afresh.
  bool catch_up(const fs::path& path) try {
    if (!run().damage.error.empty()) return false;
    const Fd file = open_file(path);
    struct statx now {};
    if (::statx(file.get(), "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &now) != 0)
      throw_errno("read");
    if (offset_ > 0) {
      // A new file may get the number of a deleted one.
      if (now.stx_ino != status_.stx_ino || !same_time(now.stx_btime, status_.stx_btime)) return false;
      if (now.stx_size == offset_) return same_time(now.stx_ctime, status_.stx_ctime);
      if (!end_.ends_with('\n') || bytes_before(file.get(), offset_) != end_) return false;
    }
    read_lines(file.get(), now.stx_size);
    status_ = now;
    end_ = bytes_before(file.get(), offset_);
    return true;
  } catch (const std::system_error& error) {
    // A log may be deleted at any time, to remove its run from reports.
    if (error.code() == std::errc::no_such_file_or_directory) return false;
    builder_.damage().error = error.code().message();
    return true;
  }

 private:
  // A line over max_line_bytes is cut to one byte more than that, so that memory stays bounded.
  void read_lines(int file, std::uint64_t size) {
    if (::lseek(file, static_cast<off_t>(offset_), SEEK_SET) < 0) throw_errno("read");
    std::vector<char> buffer(chunk_bytes);
    std::string line;
    while (const std::size_t count =
               read_some(file, std::span{buffer}.first(std::min(chunk_bytes, size - offset_)))) {
      offset_ += count;
      for (std::string_view chunk{buffer.data(), count};;) {
        const std::size_t end = chunk.find('\n');
        line.append(chunk.substr(0, std::min(end, max_line_bytes + 1 - line.size())));
        if (end == std::string_view::npos) break;
        add(line);
        line.clear();
        chunk.remove_prefix(end + 1);
      }
    }
    if (!line.empty()) add(line);
  }

  void add(std::string_view text) {
    ++lines_;
    const bool too_long = text.size() > max_line_bytes;
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (!too_long && trim(text).empty()) return;
    if (const auto line = too_long ? std::nullopt : parse_log_line(text)) return builder_.add(*line);
    if (builder_.damage().unreadable_lines++ == 0) builder_.damage().first_unreadable_line = lines_;
  }

  RunBuilder builder_;
  std::size_t lines_{};
  std::uint64_t offset_{};
  struct statx status_ {};
  std::string end_;  // the last bytes that were read
};

Report LogReader::report(const Filter& filter, const std::optional<std::string>& only_run) {
  const std::lock_guard lock{mutex_};
  const std::set<std::string> logged = logged_runs(runs_dir_);
  std::erase_if(logs_, [&](const auto& known) { return !logged.contains(known.first); });
  std::vector<const Run*> runs;
  for (const std::string& run_id : logged) {
    if (!only_run || run_id == only_run) runs.push_back(&current(run_id));
  }
  return make_report(runs, filter);
}

std::set<std::string> LogReader::declared_by(const std::string& run_id) {
  const std::lock_guard lock{mutex_};
  return current(run_id).declared;
}

const Run& LogReader::current(const std::string& run_id) {
  const fs::path path = runs_dir_ / (run_id + log_suffix);
  std::shared_ptr<Log>& log = logs_[run_id];
  if (!log || !log->catch_up(path)) {
    log = std::make_shared<Log>(run_id);
    log->catch_up(path);
  }
  return log->run();
}

}  // namespace judged::report
