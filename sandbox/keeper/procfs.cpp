#include "sandbox/keeper/procfs.hpp"

#include <fcntl.h>
#include <sched.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/fd.hpp"
#include "sandbox/keeper/folder.hpp"

namespace judged::sandbox::keeper {
namespace {

using Text = std::array<char, 4096>;

// Zero-terminated; empty on failure.
std::string_view read_text(int file, Text& text) {
  const ssize_t count = ::pread(file, text.data(), text.size() - 1, 0);
  const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  text[size] = '\0';
  return {text.data(), size};
}

Fd open_in(int directory, const char* name) { return Fd{::openat(directory, name, O_RDONLY | O_CLOEXEC)}; }

// Of a process's or a thread's folder; 0 if it has gone.
pid_t id_of(int folder) { return static_cast<pid_t>(read_number(open_in(folder, "stat").get()).value_or(0)); }

// Calls `visit` with a descriptor of each folder in `parent`/`name` that is named by a number.
template <class Visit>
void for_each_numbered(int parent, const char* name, Visit visit) {
  const Fd directory{::openat(parent, name, O_DIRECTORY | O_CLOEXEC)};
  for_each_entry(directory.get(), [&](const dirent64& entry) {
    if (entry.d_name[0] >= '0' && entry.d_name[0] <= '9')
      visit(Fd{::openat(directory.get(), entry.d_name, O_DIRECTORY | O_CLOEXEC)}.get());
  });
}

// Of the run, without its init.
template <class Visit>
void for_each_thread(Visit visit) {
  for_each_numbered(AT_FDCWD, "/proc", [&](int process) {
    if (id_of(process) != 1) for_each_numbered(process, "task", visit);
  });
}

}  // namespace

bool write_text(int directory, const char* name, std::string_view text) {
  const Fd file{::openat(directory, name, O_WRONLY | O_CLOEXEC)};
  return file && ::write(file.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size());
}

bool write_number(int file, std::uint64_t number) {
  std::array<char, 24> text{};
  const int size = std::snprintf(text.data(), text.size(), "%llu", static_cast<unsigned long long>(number));
  return ::write(file, text.data(), static_cast<std::size_t>(size)) == size;
}

std::optional<std::uint64_t> read_number(int file, std::string_view key) {
  Text text;
  for (std::string_view rest = read_text(file, text); !rest.empty();) {
    if (rest.starts_with(key)) return std::strtoull(rest.data() + key.size(), nullptr, 10);
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
  return std::nullopt;
}

void pin_every_thread(int core) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  for_each_thread([&](int thread) { ::sched_setaffinity(id_of(thread), sizeof cores, &cores); });
}

Bytes own_anonymous_memory() {
  return kibibytes(read_number(open_in(AT_FDCWD, "/proc/self/status").get(), "RssAnon:").value_or(0));
}

bool any_thread_is_busy() {
  bool busy = false;
  for_each_thread([&](int thread) {
    Text text;
    const std::string_view line = read_text(open_in(thread, "stat").get(), text);
    const std::size_t state = line.rfind(')') + 2;
    busy |= state < line.size() && (line[state] == 'R' || line[state] == 'D');
  });
  return busy;
}

Micros longest_wait_for_core(Micros run_cpu) {
  Micros longest{};
  for_each_thread([&](int thread) {
    Text text;
    if (read_text(open_in(thread, "schedstat").get(), text).empty()) return;
    char* next = nullptr;
    const Micros ran{std::strtoll(text.data(), &next, 10) / 1000};
    const Micros waited{std::strtoll(next, nullptr, 10) / 1000};
    longest = std::max(longest, waited - std::max(run_cpu - ran, Micros{}));
  });
  return longest;
}

}  // namespace judged::sandbox::keeper
