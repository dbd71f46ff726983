#include "mcp-frontend/line_reader.hpp"

#include "base/file.hpp"

namespace judged::mcp {

std::optional<LineReader::Line> LineReader::next() {
  Line line;
  while (fill()) {
    const std::string_view piece = unread_.substr(0, unread_.find('\n'));
    const bool ends_line = piece.size() < unread_.size();
    unread_.remove_prefix(piece.size() + (ends_line ? 1 : 0));
    if (skipping_) {
      skipping_ = !ends_line;
    } else if (line.text.size() + piece.size() > max_bytes_) {
      skipping_ = !ends_line;
      return Line{.too_long = true};
    } else {
      // Untouched pages cost nothing, whereas growing by steps would copy a long line again and again.
      if (line.text.size() > buffer_.size()) line.text.reserve(max_bytes_);
      line.text.append(piece);
      if (ends_line) return line;
    }
  }
  if (line.text.empty()) return std::nullopt;
  return line;
}

bool LineReader::fill() {
  if (unread_.empty()) unread_ = {buffer_.data(), read_some(fd_, buffer_)};
  return !unread_.empty();
}

}  // namespace judged::mcp
