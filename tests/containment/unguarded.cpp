// Linked into a copy of the launcher, this takes away the one guard that a file named `guard` beside the
// program names, so that the tests can show that they would notice. The product itself has no such switch.

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <filesystem>
#include <fstream>

#include "sandbox/keeper/keeper.hpp"

extern "C" {
int __real_mount(const char*, const char*, const char*, unsigned long, const void*);
int __real_move_mount(int, const char*, int, const char*, unsigned);
int __real_setrlimit(int, const rlimit*);
long __real_syscall(long, ...);
int __real_openat(int, const char*, int, ...);
}

namespace {

// The guard, and a folder of the host's that the tests may spoil.
const std::array<std::string, 2> switched_off = [] {
  std::array<std::string, 2> words;
  std::ifstream{std::filesystem::read_symlink("/proc/self/exe").parent_path() / "guard"} >> words[0] >>
      words[1];
  return words;
}();

bool is_off(std::string_view guard) { return switched_off[0] == guard; }

int show_host_path(const std::string& path, const std::string& place) {
  std::filesystem::create_directories(place);
  return __real_mount(path.c_str(), place.c_str(), nullptr, MS_BIND | MS_REC, nullptr);
}

}  // namespace

extern "C" {

int __wrap_mount(const char* source, const char* target, const char* type, unsigned long flags,
                 const void* options) {
  const std::string_view place = target;
  if (is_off("own_proc") && place == "/proc") return 0;
  if (is_off("own_tmpfs") && (place == "/dev/shm" || (place == "/tmp" && type == nullptr)))
    source = "/common";
  if (is_off("read_only")) flags &= ~static_cast<unsigned long>(MS_RDONLY);
  if (is_off("inode_limit") && place == "/tmp" && type != nullptr) options = "size=1g";
  return __real_mount(source, target, type, flags, options);
}

int __wrap_move_mount(int tree, const char* path, int folder, const char* name, unsigned flags) {
  if (is_off("own_proc") && std::string_view{name} == "/proc") return 0;
  return __real_move_mount(tree, path, folder, name, flags);
}

int __wrap_setrlimit(int resource, const rlimit* limit) {
  const bool ignored = (is_off("descriptor_limit") && resource == RLIMIT_NOFILE) ||
                       (is_off("timer_limit") && resource == RLIMIT_SIGPENDING);
  return ignored ? 0 : __real_setrlimit(resource, limit);
}

int __wrap_openat(int folder, const char* name, int flags, ...) {
  const std::string_view file = name;
  const bool ignored =
      (is_off("process_limit") && file == "run/pids.max") ||
      (is_off("memory_limit") && (file.ends_with("limit_in_bytes") || file == "run/memory.max"));
  return __real_openat(folder, ignored ? "/dev/null" : name, flags, 0);
}

long __wrap_syscall(long number, ...) {
  std::array<long, 6> values{};
  va_list rest;
  va_start(rest, number);
  for (long& value : values) value = va_arg(rest, long);
  va_end(rest);
  if (number == SYS_pivot_root) {
    if (is_off("own_root")) show_host_path(switched_off[1], "." + switched_off[1]);
    if (is_off("own_proc")) show_host_path("/proc", "proc");
    if (is_off("own_tmpfs")) show_host_path(switched_off[1] + "/common", "common");
  }
  if (is_off("own_uid") && (number == SYS_setresuid || number == SYS_setresgid) &&
      static_cast<unsigned>(values[0]) == judged::sandbox::program_id)
    return 0;
  sock_filter allow_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const sock_fprog no_filter{1, &allow_all};
  if (is_off("seccomp") && number == SYS_seccomp) values[2] = reinterpret_cast<long>(&no_filter);
  return __real_syscall(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}
}
