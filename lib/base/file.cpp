#include "base/file.hpp"

#include <sys/sendfile.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace judged {

void throw_errno(const std::string& operation) {
  throw std::system_error{errno, std::generic_category(), operation};
}

Fd open_file(const std::string& path, int flags, mode_t mode) {
  Fd fd{::open(path.c_str(), flags | O_CLOEXEC, mode)};
  if (!fd) throw_errno("open " + path);
  return fd;
}

std::uint64_t file_size(int fd) {
  struct stat status {};
  if (::fstat(fd, &status) != 0) throw_errno("stat");
  return static_cast<std::uint64_t>(status.st_size);
}

std::string descriptor_path(int fd) { return "/proc/self/fd/" + std::to_string(fd); }

std::size_t read_some(int fd, std::span<char> buffer) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()));
  if (count < 0) throw_errno("read");
  return static_cast<std::size_t>(count);
}

std::string read_all(int fd) {
  std::string bytes;
  bytes.reserve(file_size(fd));
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = read_some(fd, buffer)) bytes.append(buffer.data(), count);
  return bytes;
}

std::string read_file(const std::string& path) {
  const Fd fd = open_file(path);
  try {
    return read_all(fd.get());
  } catch (const std::system_error& error) {
    throw std::system_error{error.code(), "read " + path};
  }
}

void write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (count < 0) throw_errno("write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void copy_all(int source, int target) {
  off_t offset = 0;
  while (const ssize_t sent = TEMP_FAILURE_RETRY(::sendfile(target, source, &offset, 1U << 30U))) {
    if (sent < 0) throw_errno("copy a file");
  }
}

void write_file(const std::string& path, std::string_view bytes, mode_t mode) {
  const Fd fd = open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
  try {
    write_all(fd.get(), bytes);
  } catch (const std::system_error& error) {
    throw std::system_error{error.code(), "write " + path};
  }
}

}  // namespace judged
