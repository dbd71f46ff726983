#pragma once

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstring>
#include <string_view>

namespace judged::sandbox::keeper {

// A path without the heap. One that has ever grown too long stays empty, and so names no file.
class Path {
 public:
  Path() = default;
  template <class... Parts>
  explicit Path(const Parts&... parts) {
    (append(parts), ...);
  }

  void append(std::string_view text) {
    too_long_ |= size_ + text.size() >= bytes_.size();
    if (!too_long_ && !text.empty()) std::memmove(&bytes_[size_], text.data(), text.size());
    cut(size_ + text.size());
  }

  void append(int number) {
    std::array<char, 16> digits{};
    append({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  void cut(std::size_t size) { bytes_[size_ = too_long_ ? 0 : size] = '\0'; }

  // Becomes the target of a link, or empty.
  bool read_link(const Path& link) {
    const ssize_t size = ::readlink(link.c_str(), bytes_.data(), bytes_.size() - 1);
    cut(size > 0 ? static_cast<std::size_t>(size) : 0);
    return size > 0;
  }

  const char* c_str() const { return bytes_.data(); }
  std::string_view view() const { return {bytes_.data(), size_}; }
  operator std::string_view() const { return view(); }

 private:
  std::array<char, 4096> bytes_{};
  std::size_t size_{};
  bool too_long_{};
};

inline bool is_beneath(std::string_view path, std::string_view folder) {
  return path.size() > folder.size() && path.starts_with(folder) && path[folder.size()] == '/';
}

inline Path path_of_own(int descriptor) { return Path{"/proc/self/fd/", descriptor}; }

}  // namespace judged::sandbox::keeper
