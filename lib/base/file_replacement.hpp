#pragma once

#include <filesystem>
#include <string>

#include "base/file.hpp"

namespace judged {

// A file that is written piece by piece, and takes the place of `path` whole or not at all.
class FileReplacement {
 public:
  FileReplacement(std::filesystem::path path, mode_t mode)
      : path_{std::move(path)},
        draft_{path_.string() + ".part"},
        file_{open_file(draft_, O_WRONLY | O_CREAT | O_TRUNC, mode)} {}
  FileReplacement(const FileReplacement&) = delete;
  FileReplacement& operator=(const FileReplacement&) = delete;
  ~FileReplacement() { ::unlink(draft_.c_str()); }

  void write(std::string_view bytes) {
    if (unwritten_.append(bytes).size() >= 1U << 16U) flush();
  }

  void sync() {
    flush();
    if (::fdatasync(file_.get()) != 0) throw_errno("sync " + draft_);
  }

  // After sync().
  void commit() const { std::filesystem::rename(draft_, path_); }

 private:
  void flush() {
    write_all(file_.get(), unwritten_);
    unwritten_.clear();
  }

  std::filesystem::path path_;
  std::string draft_;
  Fd file_;
  std::string unwritten_;
};

}  // namespace judged
