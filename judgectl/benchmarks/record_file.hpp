#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/archive.hpp"
#include "base/fd.hpp"

namespace judged::ctl {

struct Extent {
  std::uint64_t offset{};
  std::size_t size{};
};

// The JSON objects of a file, one to a line or in one list, read one at a time. A compressed file or a pipe
// is copied to a nameless temporary file as far as it has been read, so that it can be read again. So are the
// .json and .json.gz files of a folder, but for MultiPL-E's results.
class RecordFile {
 public:
  struct Record {
    Extent extent;
    std::string_view text;  // lasts until the next record
  };

  explicit RecordFile(std::string path);

  // Throws a Refusal that names the line of a fault.
  std::optional<Record> next();
  void rewind();

  // Any thread may call these about what next() has returned.
  std::string text_at(Extent extent) const;
  std::string place_of(std::uint64_t offset) const;  // "PATH, line N"

  const std::string& path() const { return path_; }

 private:
  std::size_t read_at(std::uint64_t offset, char* into, std::size_t count) const;
  void gather_folder();
  void unpack_up_to(std::uint64_t offset);
  bool read_more();
  bool skip_blanks();
  bool reach_record();
  std::string_view unread() const { return std::string_view{buffer_}.substr(position_); }
  [[noreturn]] void refuse(const std::string& fault) const;

  std::string path_;
  Fd original_;
  Fd copy_;
  std::optional<ArchiveReader> unpacker_;  // empty once there is nothing left to copy
  std::uint64_t copied_{};
  std::map<std::uint64_t, std::string> files_by_offset_;  // of a folder

  std::string buffer_;
  std::uint64_t buffer_offset_{};
  std::size_t position_{};
  bool in_list_{};
};

}  // namespace judged::ctl
