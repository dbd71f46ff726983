#include "sandbox/keeper/namespaces.hpp"

#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>

#include <cstdio>

#include "sandbox/keeper/procfs.hpp"

namespace judged::sandbox::keeper {
namespace {

// The entry is in the working directory, which the run's own /tmp has covered.
bool show_in_new_tmp(const dirent64& entry) {
  std::array<char, 512> place{};
  std::snprintf(place.data(), place.size(), "/tmp/%s", entry.d_name);
  if (entry.d_type == DT_LNK) {
    std::array<char, 4096> target{};
    return ::readlinkat(AT_FDCWD, entry.d_name, target.data(), target.size() - 1) > 0 &&
           ::symlink(target.data(), place.data()) == 0;
  }
  const bool made = entry.d_type == DT_DIR
                        ? ::mkdir(place.data(), 0755) == 0
                        : static_cast<bool>(Fd{::open(place.data(), O_CREAT | O_CLOEXEC, 0444)});
  return made && ::mount(entry.d_name, place.data(), nullptr, MS_BIND | MS_REC, nullptr) == 0;
}

// A toolchain may lie under /tmp. Its mounts stay read-only, as the root's are.
void uncover(const Channel& daemon, int covered_tmp) {
  for_each_entry(covered_tmp, [&](const dirent64& entry) {
    if (const std::string_view name = entry.d_name; name != "." && name != "..")
      daemon.must(::fchdir(covered_tmp) == 0 && show_in_new_tmp(entry), "show the runtime's files in /tmp");
  });
}

}  // namespace

// One tmpfs holds the three writable folders, since a bind mount costs far less than a file system.
void Namespaces::prepare() {
  std::array<char, 64> options{};
  std::snprintf(options.data(), options.size(), "size=%llu,nr_inodes=%d",
                static_cast<unsigned long long>(slot_.scratch.count), most_files);
  const Fd covered_tmp{::open("/tmp", O_DIRECTORY | O_CLOEXEC)};
  daemon_.must(::mount("tmpfs", "/tmp", "tmpfs", MS_NOSUID | MS_NODEV, options.data()) == 0, "mount a tmpfs");
  for (const auto& [folder, place] :
       {std::pair{"/tmp/w", "/workspace"}, std::pair{"/tmp/s", "/dev/shm"}, std::pair{"/tmp/t", "/tmp"}}) {
    daemon_.must(::mkdir(folder, 0777) == 0 && ::mount(folder, place, nullptr, MS_BIND, nullptr) == 0, place);
  }
  uncover(daemon_, covered_tmp.get());
  daemon_.must(
      ::mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, "hidepid=2,subset=pid") == 0,
      "mount /proc");
  tmp_.reset(::open("/tmp", O_PATH | O_CLOEXEC));
  daemon_.must(tmp_ && ::chdir("/workspace") == 0, "enter /workspace");
}

void Namespaces::confine_program(const Channel& init) const {
  init.must(::syscall(SYS_setresgid, program_id, program_id, program_id) == 0, "change the gid");
  init.must(::syscall(SYS_setresuid, program_id, program_id, program_id) == 0, "change the uid");
  init.must(drop_capabilities(), "drop capabilities");
  // Changing uid gave /proc/self to root.
  init.must(::prctl(PR_SET_DUMPABLE, 1) == 0, "take over /proc/self");
  init.must(offer_to_the_oom_killer(), "raise oom_score_adj");
}

Bytes Namespaces::file_bytes() {
  struct statfs room {};
  daemon_.must(::fstatfs(tmp(), &room) == 0, "measure the run's files");
  return {(room.f_blocks - room.f_bfree) * static_cast<std::uint64_t>(room.f_bsize)};
}

// At `user` a program owns what the daemon lends it, such as an input that later runs will get too.
long Namespaces::make_call(const HeldCall& call, const AnsweredCall& shape) {
  const FileName name = file_named_by(call, shape);
  if (name.error != 0) return -name.error;
  constexpr std::string_view itself = "/proc/self";
  const std::string_view given = name.path;
  const Path path = is_beneath(given, itself) ? Path{"/proc/", call.thread(), given.data() + itself.size()}
                    : given.starts_with('/')
                        ? name.path
                        : Path{start_of(name, call.thread()), given.empty() ? "" : "/", given};
  const Fd file{::open(path.c_str(), O_PATH | O_CLOEXEC | (name.follows ? 0 : O_NOFOLLOW))};
  struct stat status {};
  struct stat own {};
  if (!file || ::fstat(file.get(), &status) != 0 || ::fstat(tmp(), &own) != 0) return -errno;
  if (status.st_dev == own.st_dev) return change_attributes(call, shape, file.get());
  struct statfs mount {};
  return ::fstatfs(file.get(), &mount) == 0 && (mount.f_flags & ST_RDONLY) != 0 ? -EROFS : -EPERM;
}

}  // namespace judged::sandbox::keeper
