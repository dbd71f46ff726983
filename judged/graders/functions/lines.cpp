#include "judged/graders/functions/lines.hpp"

#include <cerrno>

#include "base/file.hpp"

namespace judged::functions {

void LineSplitter::feed(std::string_view bytes) {
  buffer_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  buffer_.append(bytes);
}

std::optional<LineSplitter::Line> LineSplitter::next() {
  for (std::size_t end = 0; (end = buffer_.find('\n', searched_)) != std::string::npos;) {
    const auto text = std::string_view{buffer_}.substr(start_, end - start_);
    start_ = searched_ = end + 1;
    if (!std::exchange(skipping_, false)) return text.size() > cap_ ? Line{.too_long = true} : Line{text};
  }
  searched_ = buffer_.size();
  if (!skipping_ && searched_ - start_ <= cap_) return std::nullopt;
  start_ = searched_;
  if (std::exchange(skipping_, true)) return std::nullopt;
  return Line{.too_long = true};
}

Outbox::Outbox(Fd pipe) : pipe_{std::move(pipe)} {
  if (::fcntl(pipe_.get(), F_SETFL, O_NONBLOCK) != 0) throw_errno("make a pipe non-blocking");
}

void Outbox::send(std::string_view line) {
  const bool was_empty = unsent_.empty();
  unsent_.append(line).push_back('\n');
  if (was_empty) flush();
}

void Outbox::flush() {
  const ssize_t sent = TEMP_FAILURE_RETRY(::write(pipe_.get(), unsent_.data(), unsent_.size()));
  if (sent >= 0) {
    unsent_.erase(0, static_cast<std::size_t>(sent));
  } else if (errno != EAGAIN) {
    unsent_.clear();
  }
}

}  // namespace judged::functions
