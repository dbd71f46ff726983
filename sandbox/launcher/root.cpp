// The daemon may have been taken over, so no path of its choosing is looked up on the host as root. It fills
// a fresh tmpfs with its own rights, and can show only what it could open itself. The one name that it gives,
// the place of a mount, is looked up inside that tmpfs and through no link.

#include "sandbox/launcher/root.hpp"

#include <linux/openat2.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <filesystem>
#include <vector>

#include "base/file.hpp"
#include "sandbox/launcher/require.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox::launcher {
namespace {

namespace fs = std::filesystem;

struct Mount {
  fs::path place;
  Fd tree;
};

Fd new_file_system(const char* type, unsigned attributes) {
  const Fd context{::fsopen(type, FSOPEN_CLOEXEC)};
  // Whether a page has been swapped out would be a signal. Only a tmpfs has the flag, since Linux 6.4.
  ::fsconfig(context.get(), FSCONFIG_SET_FLAG, "noswap", nullptr, 0);
  require(context && ::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0,
          std::string{"create a "} + type + " file system (a container must be privileged)");
  Fd top{::fsmount(context.get(), FSMOUNT_CLOEXEC, attributes)};
  require(static_cast<bool>(top), std::string{"mount "} + type);
  return top;
}

void attach(const Fd& tree, int folder, const char* name) {
  require(::move_mount(tree.get(), "", folder, name, MOVE_MOUNT_F_EMPTY_PATH) == 0,
          std::string{"mount on "} + name);
}

void make_private(const char* top) {
  require(::mount(nullptr, top, nullptr, MS_REC | MS_PRIVATE, nullptr) == 0, "make the mounts private");
}

void make_read_only(const Fd& tree, unsigned long more_flags, Isolation level) {
  if (level == Isolation::user) {
    // A remount would have to repeat the flags that the host has locked, and miss the mounts beneath.
    mount_attr change{.attr_set =
                          MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | (more_flags != 0 ? MOUNT_ATTR_NODEV : 0U)};
    return require(::mount_setattr(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof change) == 0,
                   "make a mount read-only (Linux 5.12 is needed)");
  }
  require(::mount(nullptr, descriptor_path(tree.get()).c_str(), nullptr,
                  MS_BIND | MS_REMOUNT | MS_RDONLY | MS_NOSUID | more_flags, nullptr) == 0,
          "make a mount read-only");
}

// At `full` whatever the host has mounted beneath the file stays out. A user namespace may not uncover what
// those mounts hide, and can copy none of the host's namespace, so it finds the same file in its own.
Fd copy_of_tree(int file, Isolation level) {
  constexpr unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC;
  if (level == Isolation::full) return Fd{::open_tree(file, "", flags | AT_EMPTY_PATH)};
  return Fd{::open_tree(AT_FDCWD, fs::read_symlink(descriptor_path(file)).c_str(), flags | AT_RECURSIVE)};
}

std::vector<Mount> receive_mounts(int daemon, Isolation level) {
  std::vector<Mount> mounts;
  for (wire::RootStep step;;) {
    wire::Descriptors descriptors;
    if (wire::receive(daemon, step, descriptors) != sizeof step) ::_exit(1);
    if (descriptors.count == 0) return mounts;
    step.place.back() = '\0';
    Fd tree = copy_of_tree(descriptors.numbers[0], level);
    require(static_cast<bool>(tree), std::string{"show "} + step.place.data());
    descriptors.close_all();
    mounts.push_back({step.place.data(), std::move(tree)});
  }
}

// /dev/null, /dev/zero, /dev/full, /dev/random and /dev/urandom.
bool is_harmless_device(const struct stat& status) {
  const unsigned number = minor(status.st_rdev);
  return S_ISCHR(status.st_mode) && major(status.st_rdev) == 1 &&
         (number == 3 || number == 5 || (number >= 7 && number <= 9));
}

void place(const Fd& top, const Mount& mount, Isolation level) {
  const std::string operation = "make a place for " + mount.place.string();
  const fs::path inside = "." / mount.place.relative_path();
  const fs::path name = inside.filename();
  open_how how{.flags = O_PATH | O_DIRECTORY,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV};
  const Fd folder{
      static_cast<int>(::syscall(SYS_openat2, top.get(), inside.parent_path().c_str(), &how, sizeof how))};
  struct stat status {};
  require(folder && ::fstat(mount.tree.get(), &status) == 0, operation);
  // With a node of its own, a lock on it is not the host's. Some containers may make none.
  if (is_harmless_device(status) &&
      ::mknodat(folder.get(), name.c_str(), S_IFCHR | 0666, status.st_rdev) == 0)
    return;
  require((S_ISDIR(status.st_mode) ? ::mkdirat(folder.get(), name.c_str(), 0755)
                                   : ::mknodat(folder.get(), name.c_str(), S_IFREG | 0644, 0)) == 0,
          operation);
  attach(mount.tree, folder.get(), name.c_str());
  make_read_only(mount.tree, S_ISCHR(status.st_mode) ? 0 : MS_NODEV, level);
}

// Returns a mount namespace that holds nothing else.
Fd assemble(const Fd& top, const std::vector<Mount>& mounts, Isolation level) {
  require(::unshare(CLONE_NEWNS) == 0, "create a mount namespace");
  Fd mount_namespace = open_file("/proc/self/ns/mnt");
  make_private("/");
  attach(top, AT_FDCWD, "/dev");  // any folder of the host's would do
  ::umask(0);
  for (const Mount& mount : mounts) place(top, mount, level);
  require(::fchdir(top.get()) == 0 && ::chmod(".", 0755) == 0, "enter the new root");
  make_private(".");
  if (::syscall(SYS_pivot_root, ".", ".") != 0) throw_errno("pivot_root");
  require(::umount2(".", MNT_DETACH) == 0 && ::chdir("/") == 0, "detach the host's root");
  require(::mount(nullptr, "/", nullptr, MS_BIND | MS_REMOUNT | MS_RDONLY | MS_NOSUID, nullptr) == 0,
          "make the root read-only");
  return mount_namespace;
}

}  // namespace

void build_root(int daemon, Isolation level) {
  try {
    const Fd top = new_file_system("tmpfs", MOUNT_ATTR_NOSUID);
    wire::send(daemon, wire::Report{}, {1, {top.get()}});
    const Fd mount_namespace = assemble(top, receive_mounts(daemon, level), level);
    wire::send(daemon, wire::Report{}, {1, {mount_namespace.get()}});
  } catch (const std::exception& error) {
    wire::send_failure(daemon, error.what(), 0);
  }
  ::_exit(0);
}

void enter_root(int mount_namespace) {
  // Each run covers this with its own. The kernel lets a user namespace mount proc only where one is visible.
  const Fd proc = new_file_system("proc", MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC);
  require(::setns(mount_namespace, CLONE_NEWNS) == 0 && ::unshare(CLONE_NEWNS) == 0,
          "enter the sandbox's root (judged needs CAP_SYS_CHROOT)");
  make_private("/");
  attach(proc, AT_FDCWD, "/proc");
}

}  // namespace judged::sandbox::launcher
