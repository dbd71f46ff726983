#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace judged::ctl {

// Writes a zip as a stream. Names are UTF-8, which the process's LC_CTYPE must be too.
class ZipWriter {
 public:
  ZipWriter(int fd, std::string name);

  void begin_file(const std::string& path, std::uint64_t size, std::time_t modified);
  void write(std::string_view bytes);
  void finish();

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace judged::ctl
