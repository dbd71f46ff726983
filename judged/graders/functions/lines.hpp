#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/fd.hpp"

// Lines through pipes whose other ends are not trusted to read, or to stop writing.
namespace judged::functions {

// Holds at most one line of `cap` bytes beyond what it was last given.
class LineSplitter {
 public:
  struct Line {
    std::string_view text;  // valid until the next feed()
    bool too_long{};        // then there is no text, and the rest of the line is skipped
  };

  explicit LineSplitter(std::size_t cap) : cap_{cap} {}

  void feed(std::string_view bytes);
  std::optional<Line> next();

 private:
  std::size_t cap_;
  std::string buffer_;
  std::size_t start_{};
  std::size_t searched_{};
  bool skipping_{};
};

// Writes without ever waiting. What a reader that has left would have got is dropped.
class Outbox {
 public:
  Outbox() = default;
  explicit Outbox(Fd pipe);

  void send(std::string_view line);
  void flush();
  // To poll for room, or -1.
  int waiting_fd() const { return unsent_.empty() ? -1 : pipe_.get(); }
  // Whoever causes more to be sent should not be heard for now.
  bool full() const { return unsent_.size() > (2U << 20U); }

 private:
  Fd pipe_;
  std::string unsent_;
};

}  // namespace judged::functions
