#pragma once

#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include <algorithm>

#include "sandbox/isolation.hpp"

namespace judged::sandbox {

// A system call that the filter hands to init, because a guard of the kernel's is missing at this level.
struct AnsweredCall {
  enum class Kind {
    system_info,
    // Wherever a program has the uid of its init.
    signal,
    attributes,
    // Without a cgroup.
    new_task,
    shared_mapping,
    pipe,
    socket,
    socket_option,
    // Without a mount namespace.
    open,
    inspect,
    read_link,
    truncate,
    name,  // makes or moves one
    removal,
    symbolic_link,
    socket_address,
  };

  int number{};
  Kind kind{};
  // Which of its arguments, counted from 0, are these.
  int folder{-1};
  int path{-1};
  int at_flags{-1};
  int buffer{-1};
  std::size_t buffer_size{};
  int new_folder{-1};
  int new_path{-1};
  bool follows{true};  // a link at the end of the path, unless its flags say otherwise

  constexpr bool changes_a_name() const {
    return kind == Kind::name || kind == Kind::removal || kind == Kind::symbolic_link;
  }

  constexpr bool is_needed_with(const Means& means) const {
    if (kind >= Kind::open) return means.isolation == Isolation::landlock;
    if (kind >= Kind::new_task) return !means.has_cgroups;
    return kind == Kind::system_info || means.isolation != Isolation::full;
  }
};

// Null for a call that is never answered.
inline const AnsweredCall* find_answered_call(int number) {
  using enum AnsweredCall::Kind;
  constexpr std::size_t status_size = sizeof(struct ::stat);
  // clang-format off
  static constexpr AnsweredCall calls[]{
      {SYS_sysinfo, system_info},
      {SYS_kill, signal}, {SYS_tkill, signal}, {SYS_tgkill, signal},
      {SYS_rt_sigqueueinfo, signal}, {SYS_rt_tgsigqueueinfo, signal},
      {SYS_fchmod, attributes, 0}, {SYS_fchmodat, attributes, 0, 1},
      {SYS_utimensat, attributes, 0, 1, 3, 2, 2 * sizeof(timespec)},
      {SYS_clone, new_task}, {SYS_mmap, shared_mapping}, {SYS_pipe2, pipe},
      {SYS_socket, socket}, {SYS_socketpair, socket}, {SYS_accept, socket}, {SYS_accept4, socket},
      {SYS_setsockopt, socket_option}, {SYS_bind, socket_address}, {SYS_connect, socket_address},
      {SYS_openat, open, 0, 1}, {SYS_truncate, truncate, -1, 0},
      {SYS_newfstatat, inspect, 0, 1, 3, 2, status_size}, {SYS_statx, inspect, 0, 1, 2, 4, sizeof(struct ::statx)},
      {SYS_statfs, inspect, -1, 0, -1, 1, sizeof(struct ::statfs)},
      {SYS_faccessat, inspect, 0, 1}, {SYS_faccessat2, inspect, 0, 1, 3},
      {.number = SYS_readlinkat, .kind = read_link, .folder = 0, .path = 1, .buffer = 2, .follows = false},
      {SYS_mkdirat, name, 0, 1}, {SYS_mknodat, name, 0, 1}, {SYS_unlinkat, removal, 0, 1},
      {SYS_symlinkat, symbolic_link, 1, 2},
      {.number = SYS_renameat, .kind = name, .folder = 0, .path = 1, .new_folder = 2, .new_path = 3},
      {.number = SYS_renameat2, .kind = name, .folder = 0, .path = 1, .new_folder = 2, .new_path = 3},
      {.number = SYS_linkat, .kind = name, .folder = 0, .path = 1, .at_flags = 4, .new_folder = 2, .new_path = 3},
#ifdef SYS_open  // arm64 has none of these older calls
      {SYS_chmod, attributes, -1, 0}, {SYS_fork, new_task}, {SYS_vfork, new_task}, {SYS_pipe, pipe},
      {SYS_open, open, -1, 0}, {SYS_creat, open, -1, 0},
      {SYS_stat, inspect, -1, 0, -1, 1, status_size}, {SYS_access, inspect, -1, 0},
      {.number = SYS_lstat, .kind = inspect, .path = 0, .buffer = 1, .buffer_size = status_size, .follows = false},
      {.number = SYS_readlink, .kind = read_link, .path = 0, .buffer = 1, .follows = false},
      {SYS_mkdir, name, -1, 0}, {SYS_mknod, name, -1, 0}, {SYS_unlink, removal, -1, 0}, {SYS_rmdir, removal, -1, 0},
      {SYS_symlink, symbolic_link, -1, 1},
      {.number = SYS_rename, .kind = name, .path = 0, .new_path = 1},
      {.number = SYS_link, .kind = name, .path = 0, .new_path = 1},
#endif
  };
  // clang-format on
  const auto* found = std::ranges::find(calls, number, &AnsweredCall::number);
  return found == std::end(calls) ? nullptr : found;
}

}  // namespace judged::sandbox
