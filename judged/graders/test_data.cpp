#include "judged/graders/test_data.hpp"

#include <array>
#include <cstring>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

class Normaliser {
 public:
  explicit Normaliser(Reader source) : source_{std::move(source)} {}

  std::size_t operator()(std::span<char> buffer) {
    // Enough to tell a BOM, and to have something left when the BOM and a last CR are taken away.
    constexpr std::size_t least = byte_order_mark.size() + 2;
    std::size_t size = 0;
    if (std::exchange(held_return_, false)) buffer[size++] = '\r';
    bool ended = false;
    while (size < least && !ended) {
      const std::size_t count = source_(buffer.subspan(size));
      size += count;
      ended = count == 0;
    }
    std::string_view rest{buffer.data(), size};
    if (std::exchange(at_start_, false) && rest.starts_with(byte_order_mark))
      rest.remove_prefix(byte_order_mark.size());
    held_return_ = !ended && rest.ends_with('\r');
    rest.remove_suffix(held_return_ ? 1 : 0);

    char* end = buffer.data();
    while (!rest.empty()) {
      const std::size_t kept = std::min(rest.find("\r\n"), rest.size());
      if (end != rest.data()) std::memmove(end, rest.data(), kept);
      end += kept;
      rest.remove_prefix(std::min(kept + 1, rest.size()));
    }
    return static_cast<std::size_t>(end - buffer.data());
  }

 private:
  Reader source_;
  bool at_start_{true};
  bool held_return_{};  // its LF may come with the next read
};

template <class Sink>
void drain(const Reader& source, Sink sink) {
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = source(buffer)) sink(std::string_view{buffer.data(), count});
}

}  // namespace

Reader reader_of(int fd) {
  return [fd](std::span<char> buffer) { return read_some(fd, buffer); };
}

Reader reader_of(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable {
    const std::size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
}

Reader normalised(Reader source, bool binary) {
  return binary ? std::move(source) : Normaliser{std::move(source)};
}

void normalise(std::string& text) {
  if (text.starts_with(byte_order_mark) || text.find('\r') != std::string::npos)
    text = to_bytes(normalised(reader_of(text), false));
}

std::string to_bytes(const Reader& source) {
  std::string bytes;
  drain(source, [&](std::string_view part) { bytes.append(part); });
  return bytes;
}

sandbox::MemoryFile to_sealed_file(const Reader& source) {
  sandbox::MemoryFile file;
  drain(source, [&](std::string_view part) { file.append(part); });
  file.seal();
  return file;
}

}  // namespace judged
