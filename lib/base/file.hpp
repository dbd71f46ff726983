#pragma once

#include <fcntl.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/fd.hpp"

// Each function throws std::system_error, naming the operation and its object.
namespace judged {

[[noreturn]] void throw_errno(const std::string& operation);

Fd open_file(const std::string& path, int flags = O_RDONLY, mode_t mode = 0);
std::uint64_t file_size(int fd);
// A path that leads to the open file, in this process.
std::string descriptor_path(int fd);

// Returns 0 at the end of the file.
std::size_t read_some(int fd, std::span<char> buffer);
std::string read_all(int fd);
std::string read_file(const std::string& path);

void write_all(int fd, std::string_view bytes);
// The whole of `source`, whatever its offset.
void copy_all(int source, int target);
void write_file(const std::string& path, std::string_view bytes, mode_t mode = 0644);

}  // namespace judged
