#include "sandbox/keeper/landlock/confinement.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

using Kind = AnsweredCall::Kind;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

long repeat(const HeldCall& call, const HeldCall::Arguments& given) {
  return result_of(::syscall(call.number(), given[0], given[1], given[2], given[3], given[4], given[5]));
}

int count_existing(const Place& place) {
  struct stat status {};
  return ::lstat(place.path.c_str(), &status) == 0 ? 1 : 0;
}

bool is_device(const Place& place) {
  struct stat status {};
  return ::lstat(place.path.c_str(), &status) == 0 && S_ISCHR(status.st_mode);
}

// A lent file on the disk lies outside Landlock's rules, so the program gets the descriptor that it has.
Fd lent_file_at(const Place& place) {
  const long number = std::strtol(std::strrchr(place.path.c_str(), '/') + 1, nullptr, 10);
  const long index = number - wire::first_lent_descriptor;
  struct stat named {};
  struct stat lent {};
  if (index < 0 || index >= static_cast<long>(wire::max_files) || ::stat(place.path.c_str(), &named) != 0 ||
      ::fstat(static_cast<int>(number), &lent) != 0 || named.st_ino != lent.st_ino ||
      named.st_dev != lent.st_dev || ::lseek(static_cast<int>(number), 0, SEEK_SET) != 0) {
    errno = EACCES;
    return {};
  }
  return Fd{::fcntl(static_cast<int>(number), F_DUPFD_CLOEXEC, 0)};
}

}  // namespace

void Landlock::prepare() {
  const char* const folder = slot_.folder.data();
  daemon_.must(::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "become the subreaper");
  ::umask(022);
  daemon_.must(empty_folder(folder) && ::mkdir(Path{folder, "/dev"}.c_str(), 0777) == 0,
               "clear the slot's folder");
  for (const std::string_view own : own_folders)
    daemon_.must(::mkdir(Path{folder, own}.c_str(), 0777) == 0, "make the run's folders");
  tmp_.reset(::open(Path{folder, "/tmp"}.c_str(), O_PATH | O_CLOEXEC));
  daemon_.must(tmp_ && ::chdir(Path{folder, "/workspace"}.c_str()) == 0, "enter /workspace");
}

void Landlock::confine_program(const Channel& init) const {
  init.must(::syscall(SYS_landlock_restrict_self, slot_.program_rules, 0) == 0, "enter Landlock");
}

Bytes Landlock::file_bytes() {
  if (!written_.any()) return {};
  struct statfs room {};
  ::fstatfs(tmp(), &room);
  const bool is_full =
      room.f_blocks > 0 && room.f_bavail * static_cast<std::uint64_t>(room.f_bsize) < mebibytes(1).count;
  unless_disk_is_full(is_full ? -ENOSPC : 0);
  written_.set_is_on_overlay(room.f_type == OVERLAYFS_SUPER_MAGIC);
  return written_.size();
}

long Landlock::unless_disk_is_full(long result) const {
  errno = static_cast<int>(-result);
  daemon_.must(errno != ENOSPC && errno != EDQUOT, "write in the folder for runs' files (TMPDIR)");
  return result;
}

bool Landlock::owns(int file) const {
  Path path;
  return path.read_link(path_of_own(file)) && is_beneath(path, slot_.folder.data());
}

long Landlock::make_call(const HeldCall& call, const AnsweredCall& shape) {
  if (shape.kind == Kind::open) return open(call, shape);
  if (shape.kind == Kind::socket_address) return use_socket_address(call);
  const FileName name = file_named_by(call, shape);
  const Place place = locate(slot_, call.thread(), name);
  if (place.error != 0) return -place.error;
  if (shape.changes_a_name()) return change_names(call, shape, place);
  const bool only_looks = shape.kind == Kind::inspect || shape.kind == Kind::read_link;
  const long result = only_looks ? inspect(call, shape, place) : change_file(call, shape, place);
  // A descriptor was looked up by its name in /proc.
  return result == -ENOENT && name.path.view().empty() ? -EBADF : result;
}

long Landlock::open(const HeldCall& call, const AnsweredCall& shape) {
  int flags = call.integer(shape.path + 1);
  int mode = call.integer(shape.path + 2);
#ifdef SYS_creat
  if (call.number() == SYS_creat) mode = std::exchange(flags, O_WRONLY | O_CREAT | O_TRUNC);
#endif
  // Landlock would not govern these two kinds of descriptor, and the first cannot be handed over.
  if ((flags & O_PATH) != 0) flags &= O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW;
  if ((flags & O_ACCMODE) == O_ACCMODE) return -EINVAL;
  FileName name = file_named_by(call, shape);
  name.follows = (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  const Place place = locate(slot_, call.thread(), name);
  if (place.error != 0) return -place.error;

  const bool is_held = place.zone == Zone::held;
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  const bool creates = (flags & O_CREAT) != 0 && count_existing(place) == 0;
  if (place.zone != Zone::own && place.zone != Zone::own_folder) {
    if (creates || (writes && !is_held && !is_device(place))) return -EROFS;
    if (!writes) flags &= ~O_TRUNC;  // which Landlock governs only since Linux 6.2
  }
  if (creates && names_ >= most_files) return -ENOSPC;
  // Init must not wait for the other end of a FIFO.
  Fd file{::open(place.path.c_str(), flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (is_held ? 0 : O_NOFOLLOW),
                 mode)};
  if (!file && is_held && !writes && errno == EACCES) file = lent_file_at(place);
  if (!file) return unless_disk_is_full(-errno);
  names_ += creates ? 1 : 0;
  if ((flags & O_NONBLOCK) == 0) ::fcntl(file.get(), F_SETFL, flags & O_APPEND);
  if (writes && owns(file.get()) && !written_.add(file.get())) return -ENOSPC;
  return call.give(file.get(), (flags & O_CLOEXEC) != 0);
}

// A place's path is absolute, so the kernel takes no notice of the caller's number for a folder.
long Landlock::inspect(const HeldCall& call, const AnsweredCall& shape, const Place& place) const {
  HeldCall::Arguments given = call.arguments();
  alignas(struct statx) std::array<char, 4096> buffer{};
  given[shape.path] = address_of(place.path.c_str());
  if (shape.buffer >= 0) given[shape.buffer] = address_of(buffer.data());
  if (shape.kind == Kind::read_link)
    given[shape.buffer + 1] = std::min(given[shape.buffer + 1], buffer.size());
  if (shape.at_flags >= 0)
    given[shape.at_flags] &= ~(AT_EMPTY_PATH | (place.zone == Zone::held ? AT_SYMLINK_NOFOLLOW : 0));
  const long result = repeat(call, given);
  if (result < 0 || shape.buffer < 0) return result;
  const std::size_t size =
      shape.kind == Kind::read_link ? static_cast<std::size_t>(result) : shape.buffer_size;
  return call.write(shape.buffer, std::span{buffer}.first(size)) ? result : -EFAULT;
}

long Landlock::change_file(const HeldCall& call, const AnsweredCall& shape, const Place& place) const {
  const Fd file{::open(place.path.c_str(), O_PATH | O_CLOEXEC | (place.zone == Zone::held ? 0 : O_NOFOLLOW))};
  if (!file) return -errno;
  if (!owns(file.get())) return place.zone == Zone::held ? -EPERM : -EROFS;
  if (shape.kind == Kind::attributes) return change_attributes(call, shape, file.get());
  return result_of(::truncate(path_of_own(file.get()).c_str(), static_cast<off_t>(call.argument(1))));
}

long Landlock::change_names(const HeldCall& call, const AnsweredCall& shape, const Place& place) {
  const bool has_new = shape.new_path >= 0;
  const Place other =
      has_new ? locate(slot_, call.thread(), new_name_given_by(call, shape)) : Place{Zone::own};
  if (other.error != 0) return -other.error;
  const int before = count_existing(place) + count_existing(other);
  if (place.zone != Zone::own || other.zone != Zone::own) {
    if (has_new) return -EXDEV;
    return before > 0 && shape.kind != Kind::removal ? -EEXIST : -EROFS;
  }
  if (names_ >= most_files && shape.kind != Kind::removal) return -ENOSPC;
  HeldCall::Arguments given = call.arguments();
  given[shape.path] = address_of(place.path.c_str());
  if (has_new) given[shape.new_path] = address_of(other.path.c_str());
  if (shape.at_flags >= 0) given[shape.at_flags] = 0;
  Path target;
  if (shape.kind == Kind::symbolic_link) {
    if (!call.read_text(0, target)) return -errno;
    given[0] = address_of(target.c_str());
  }
  const long result = unless_disk_is_full(repeat(call, given));
  names_ += count_existing(place) + count_existing(other) - before;
  return result;
}

// Init cannot reach the caller's socket, so it puts one of its own in that one's place.
long Landlock::use_socket_address(const HeldCall& call) {
  std::array<char, sizeof(sockaddr_un) + 1> given{};
  if (call.argument(2) > sizeof(sockaddr_un) || !call.read(1, std::span{given}.first(call.argument(2))))
    return -EINVAL;
  const bool binds = call.number() == SYS_bind;
  const FileName name{AT_FDCWD, Path{&given[offsetof(sockaddr_un, sun_path)]}, !binds};
  const Place place = locate(slot_, call.thread(), name);
  if (name.path.view().empty() || place.zone != Zone::own) return -EACCES;
  sockaddr_un address{.sun_family = AF_UNIX};
  if (place.path.view().size() >= sizeof address.sun_path) return -ENAMETOOLONG;
  std::ranges::copy(place.path.view(), std::begin(address.sun_path));
  const auto flags =
      KernelText{open_about(call.thread(), Path{"fdinfo/", call.integer(0)}).get()}.number("flags:", 8);
  if (!flags) return -EBADF;
  if (binds && names_ >= most_files) return -ENOSPC;
  const Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if ((binds ? ::bind : ::connect)(socket.get(), reinterpret_cast<const sockaddr*>(&address),
                                   sizeof address) != 0)
    return -errno;
  names_ += binds ? 1 : 0;
  ::fcntl(socket.get(), F_SETFL, *flags & O_NONBLOCK);
  return std::min(call.give(socket.get(), (*flags & O_CLOEXEC) != 0, call.integer(0)), 0L);
}

}  // namespace judged::sandbox::keeper
