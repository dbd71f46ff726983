#pragma once

#include <fcntl.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "base/fd.hpp"
#include "base/units.hpp"
#include "sandbox/keeper/folder.hpp"
#include "sandbox/keeper/path.hpp"

// The kernel's small text files.
namespace judged::sandbox::keeper {

bool write_text(int directory, const char* name, std::string_view text);
bool write_number(int file, std::uint64_t number);

// One such file, read at once. It is empty if that fails.
class KernelText {
 public:
  explicit KernelText(int file);

  // What follows `key` at the start of a line, down to the zero byte that ends the text.
  std::string_view after(std::string_view key) const;
  std::optional<std::uint64_t> number(std::string_view key = {}, int base = 10) const;
  Bytes size_in_kibibytes(std::string_view key) const { return kibibytes(number(key).value_or(0)); }

 private:
  std::array<char, 8192> text_;
};

// A file in the folder of a process or a thread.
Fd open_about(pid_t id, std::string_view name);
inline KernelText status_of(pid_t id) { return KernelText{open_about(id, "status").get()}; }

template <class Visit>
void for_each_numbered(const Path& path, Visit visit) {
  for_each_entry(Fd{::open(path.c_str(), O_DIRECTORY | O_CLOEXEC)}.get(), [&](const dirent64& entry) {
    if (const long id = std::strtol(entry.d_name, nullptr, 10); id > 0) visit(static_cast<pid_t>(id));
  });
}

template <class Visit>
void for_each_thread_of(pid_t process, Visit visit) {
  for_each_numbered(Path{"/proc/", process, "/task"}, visit);
}

}  // namespace judged::sandbox::keeper
