#include "sandbox/keeper/held_call.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <cerrno>

namespace judged::sandbox::keeper {
namespace {

// The jumps that libseccomp writes.
bool holds(const sock_filter& jump, std::uint32_t value) {
  switch (BPF_OP(jump.code)) {
    case BPF_JEQ:
      return value == jump.k;
    case BPF_JGT:
      return value > jump.k;
    case BPF_JGE:
      return value >= jump.k;
    default:
      return (value & jump.k) != 0;
  }
}

FileName read_name(const HeldCall& call, int folder, int path, bool may_be_empty) {
  FileName name{.folder = folder < 0 ? AT_FDCWD : call.integer(folder)};
  if (path < 0 || (may_be_empty && call.argument(path) == 0)) return name;
  if (!call.read_text(path, name.path)) {
    name.error = errno;
  } else if (name.path.view().empty() && !may_be_empty) {
    name.error = ENOENT;
  }
  return name;
}

}  // namespace

bool HeldCall::receive() { return ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_RECV, &call_) == 0; }

bool HeldCall::is_to_be_answered(const wire::Filter& filter) const {
  std::uint32_t value = 0;
  for (std::size_t at = 0; at < filter.length; ++at) {
    const sock_filter& step = filter.code[at];
    if (step.code == (BPF_LD | BPF_W | BPF_ABS)) {
      std::memcpy(&value, reinterpret_cast<const char*>(&call_.data) + step.k, sizeof value);
    } else if (step.code == (BPF_ALU | BPF_AND | BPF_K)) {
      value &= step.k;
    } else if (BPF_CLASS(step.code) == BPF_JMP) {
      at += BPF_OP(step.code) == BPF_JA ? step.k : (holds(step, value) ? step.jt : step.jf);
    } else {
      return step.code == (BPF_RET | BPF_K) && step.k == wire::answer_call;
    }
  }
  return false;
}

HeldCall::Arguments HeldCall::arguments() const {
  Arguments all{};
  std::ranges::copy(call_.data.args, all.begin());
  return all;
}

bool HeldCall::read(int index, std::span<char> bytes) const {
  const iovec to{bytes.data(), bytes.size()};
  const iovec from{reinterpret_cast<void*>(argument(index)), bytes.size()};
  return ::process_vm_readv(thread(), &to, 1, &from, 1, 0) == static_cast<ssize_t>(bytes.size());
}

bool HeldCall::read_text(int index, Path& text) const {
  constexpr std::uint64_t smallest_page = 4096;
  std::array<char, smallest_page> bytes;
  // A page at a time, as the next may not be there.
  for (std::uint64_t address = argument(index); address - argument(index) < smallest_page;) {
    const iovec to{bytes.data(), smallest_page - address % smallest_page};
    const iovec from{reinterpret_cast<void*>(address), to.iov_len};
    if (::process_vm_readv(thread(), &to, 1, &from, 1, 0) <= 0) return false;
    const std::size_t size = ::strnlen(bytes.data(), to.iov_len);
    address += size;
    text.append({bytes.data(), size});
    if (size < to.iov_len && address - argument(index) < smallest_page) return true;
  }
  errno = ENAMETOOLONG;
  return false;
}

bool HeldCall::write(int index, std::span<const char> bytes) const {
  const iovec from{const_cast<char*>(bytes.data()), bytes.size()};
  const iovec to{reinterpret_cast<void*>(argument(index)), bytes.size()};
  // Before Linux 5.19 a signal can have taken the caller on to something else.
  return ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_ID_VALID, &call_.id) == 0 &&
         ::process_vm_writev(thread(), &from, 1, &to, 1, 0) == static_cast<ssize_t>(bytes.size());
}

void HeldCall::answer(long result) const {
  seccomp_notif_resp response{call_.id, std::max(result, 0L), static_cast<int>(std::min(result, 0L))};
  ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void HeldCall::let_go_on() const {
  seccomp_notif_resp response{.id = call_.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

long HeldCall::give(int descriptor, bool close_on_exec, int number) const {
  seccomp_notif_addfd gift{.id = call_.id,
                           .flags = static_cast<std::uint32_t>(number < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD),
                           .srcfd = static_cast<std::uint32_t>(descriptor),
                           .newfd = static_cast<std::uint32_t>(std::max(number, 0)),
                           .newfd_flags = close_on_exec ? O_CLOEXEC : 0U};
  return result_of(::ioctl(listener_, SECCOMP_IOCTL_NOTIF_ADDFD, &gift));
}

long result_of(long returned) { return returned < 0 ? -errno : returned; }

FileName file_named_by(const HeldCall& call, const AnsweredCall& shape) {
  const int flags = shape.at_flags < 0 ? 0 : call.integer(shape.at_flags);
  FileName name = read_name(call, shape.folder, shape.path,
                            (flags & AT_EMPTY_PATH) != 0 || shape.number == SYS_utimensat);
  name.follows = name.path.view().empty() ||
                 (shape.changes_a_name() ? (flags & AT_SYMLINK_FOLLOW) != 0
                                         : shape.follows && (flags & AT_SYMLINK_NOFOLLOW) == 0);
  return name;
}

FileName new_name_given_by(const HeldCall& call, const AnsweredCall& shape) {
  return read_name(call, shape.new_folder, shape.new_path, false);
}

Path start_of(const FileName& name, pid_t thread) {
  return name.folder == AT_FDCWD ? Path{"/proc/", thread, "/cwd"}
                                 : Path{"/proc/", thread, "/fd/", name.folder};
}

long change_attributes(const HeldCall& call, const AnsweredCall& shape, int file) {
  const Path path = path_of_own(file);
  if (shape.buffer < 0) {
    const auto mode = static_cast<mode_t>(call.argument(std::max(shape.path, 0) + 1));
    return result_of(::fchmodat(AT_FDCWD, path.c_str(), mode, 0));
  }
  std::array<timespec, 2> times{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  if (call.argument(shape.buffer) != 0 &&
      !call.read(shape.buffer, {reinterpret_cast<char*>(times.data()), sizeof times}))
    return -EFAULT;
  return result_of(::utimensat(AT_FDCWD, path.c_str(), times.data(), 0));
}

}  // namespace judged::sandbox::keeper
