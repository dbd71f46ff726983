#pragma once

#include <fstream>
#include <optional>

#include "base/file_replacement.hpp"
#include "base/storage.hpp"

namespace judged {

// Parts a log that may still grow into an archive and a new log. Nothing changes before finish(), and both
// files are on the disk before either is put in place, so a full disk changes nothing.
class LogSplit {
 public:
  // The lines of that problem move, or else all.
  LogSplit(const std::filesystem::path& log, const std::filesystem::path& archive,
           std::optional<std::string> problem_id);

  // Copies the whole lines that the log has by now.
  void catch_up();
  // Nothing may write to the log meanwhile. Returns how many lines have moved.
  std::size_t finish();

 private:
  void copy_lines(bool with_torn_line);

  std::filesystem::path log_;
  std::optional<std::string> problem_id_;
  std::ifstream lines_;
  KnownFile known_;
  std::streamoff copied_bytes_{};
  FileReplacement moved_;
  FileReplacement kept_;
  std::size_t moved_lines_{};
  bool keeps_any_{};
};

}  // namespace judged
