#pragma once

#include <poll.h>

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/excerpt.hpp"
#include "sandbox/pool.hpp"

namespace judged::sandbox {

struct Outcome {
  Usage usage;
  std::map<std::string, Fd> files;
  Fd packed;
  Excerpt output;
  Excerpt error;
  bool over_cap{};      // it was stopped for writing too much
  Micros unattended{};  // in long gaps between calls of read(), during which its pipe may have been full
};

// Whoever holds an end may open it again as /dev/stdin or /dev/stdout, as far as `mode` allows.
struct Pipe {
  explicit Pipe(mode_t mode);
  Fd read_end;
  Fd write_end;
};

// A run whose output goes to pipes, since a file's pages would be charged to the program.
class PipedRun {
 public:
  struct Caps {
    Bytes output{};
    Bytes error{UINT64_MAX};
    std::size_t kept{Excerpt::end_bytes};  // of the start of each
    bool merged{};                         // its errors go where its output does
    std::function<bool()> is_abandoned;    // asked now and then while it is awaited; it is then killed
  };

  // Fills in the spec's `error`, and its `output` unless that is set. Without an `input` the program reads
  // nothing.
  PipedRun(Pool& pool, RunSpec spec, Caps caps);

  // The next part of standard output, or 0 at its end. Standard error is drained meanwhile.
  std::size_t read(std::span<char> buffer);
  // Discards what is unread and waits for the end.
  Outcome finish();

  // For a caller that waits for several things. Each is -1 once its stream has ended.
  int output_fd() const { return output_.get(); }
  int error_fd() const { return error_.get(); }
  // Reads once from either stream, waiting if need be. Returns how much output it left in the buffer.
  std::size_t pump(std::span<char> buffer);
  Run& run() { return *run_; }

 private:
  void await(std::span<pollfd> events);
  std::size_t take(Fd& pipe, std::span<char> buffer, Excerpt& excerpt, Bytes cap);

  Caps caps_;
  Fd output_;
  Fd error_;
  std::optional<Run> run_;
  Outcome outcome_;
  std::chrono::steady_clock::time_point attended_at_;
};

}  // namespace judged::sandbox
