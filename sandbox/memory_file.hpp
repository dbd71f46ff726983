#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/fd.hpp"
#include "base/units.hpp"

namespace judged::sandbox {

// A file in the daemon's memory. Its pages are charged to the daemon, never to a run that reads it.
class MemoryFile {
 public:
  enum class Kind { data, executable };

  explicit MemoryFile(Kind kind = Kind::data);
  static MemoryFile sealed(std::string_view bytes);
  static MemoryFile sealed_copy(int source, Kind kind);

  void append(std::string_view bytes) const;
  // Makes this a bundle, or adds to it: the whole of `source`, under a relative path.
  void append_entry(std::string_view name, int source) const;
  // After this nobody can change it.
  void seal() const;

  // Read-only, at the start, and with an offset of its own.
  Fd reopen() const;
  // Another owner of the same sealed file.
  MemoryFile share() const { return {kind_, reopen()}; }
  int fd() const { return fd_.get(); }
  Bytes size() const;

 private:
  MemoryFile(Kind kind, Fd fd) : kind_{kind}, fd_{std::move(fd)} {}

  Kind kind_;
  Fd fd_;
};

// The bytes of each, by its path.
std::map<std::string, std::string> files_in_bundle(int bundle);

}  // namespace judged::sandbox
