// The level `landlock`, which makes no namespace and no cgroup. Its folder holds:
//
//   roots/NAME   the daemon's skeletons
//   K            the writable folders of slot K's run

#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>

#include "sandbox/keeper/landlock/scratch.hpp"
#include "sandbox/launcher/keeper_start.hpp"
#include "sandbox/launcher/require.hpp"
#include "sandbox/launcher/site.hpp"

namespace judged::sandbox::launcher {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_prefix = "judged-runs-";
// A rootless container has 65,536 ids.
constexpr uid_t first_uid_of_small_containers = 60'000;

constexpr std::uint64_t to_read_file = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr std::uint64_t to_read_folder = to_read_file | LANDLOCK_ACCESS_FS_READ_DIR;

// Forbids all that it does not allow, as far as this version of Landlock can.
class Ruleset {
 public:
  explicit Ruleset(long version) : all_rights{(1U << (version == 1 ? 13U : version == 2 ? 14U : 15U)) - 1} {
    // The rights to files and to TCP ports, and whether abstract sockets and signals stay within the domain.
    const std::array<std::uint64_t, 3> handled{all_rights, version >= 4 ? 3U : 0U, version >= 6 ? 3U : 0U};
    rules_.reset(static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
    require(static_cast<bool>(rules_), "make a Landlock ruleset");
  }

  void allow(const Fd& file, std::uint64_t rights) const {
    const landlock_path_beneath_attr rule{rights, file.get()};
    require(::syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0,
            "add a Landlock rule");
  }

  int release() { return rules_.release(); }

  const std::uint64_t all_rights;

 private:
  Fd rules_;
};

void make_rules(long version, const fs::path& skeleton, const fs::path& folder, keeper::SlotLandlock& slot) {
  Ruleset keeper{version};
  Ruleset program{version};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{skeleton}) {
    if ((entry.symlink_status().permissions() & fs::perms{wire::stands_for_the_host}) == fs::perms::none)
      continue;
    // What has gone from the host meanwhile is missed by whoever needs it.
    const Fd file{::open(entry.path().c_str() + skeleton.native().size(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0) continue;
    const std::uint64_t to_read = S_ISDIR(status.st_mode) ? to_read_folder : to_read_file;
    keeper.allow(file, to_read | (S_ISCHR(status.st_mode) ? LANDLOCK_ACCESS_FS_WRITE_FILE : 0));
    // By itself a program opens only what it executes.
    if (S_ISDIR(status.st_mode) || (status.st_mode & S_IXUSR) != 0) program.allow(file, to_read_file);
  }
  for (const fs::path& readable : {skeleton, fs::path{"/proc"}})
    keeper.allow(open_file(readable, O_PATH), to_read_folder);
  const Fd own = open_file(folder, O_PATH);
  keeper.allow(own, keeper.all_rights & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK));
  program.allow(own, to_read_file);
  slot.keeper_rules = keeper.release();
  slot.program_rules = program.release();
}

bool may_change_ids() {
  constexpr unsigned needed = CAP_TO_MASK(CAP_CHOWN) | CAP_TO_MASK(CAP_DAC_OVERRIDE) |
                              CAP_TO_MASK(CAP_FOWNER) | CAP_TO_MASK(CAP_KILL) | CAP_TO_MASK(CAP_SETGID) |
                              CAP_TO_MASK(CAP_SETUID);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return ::syscall(SYS_capget, &header, sets.data()) == 0 && (sets[0].effective & needed) == needed;
}

bool has_ids_from(uid_t first, const char* map) {
  std::ifstream ranges{map};
  for (std::uint64_t inside = 0, outside = 0, count = 0; ranges >> inside >> outside >> count;) {
    if (inside <= first && first + most_slots <= inside + count) return true;
  }
  return false;
}

std::optional<uid_t> first_usable_uid(uid_t wished) {
  for (const uid_t first : {wished, first_uid_of_small_containers}) {
    if (may_change_ids() && has_ids_from(first, "/proc/self/uid_map") &&
        has_ids_from(first, "/proc/self/gid_map"))
      return first;
  }
  return std::nullopt;
}

void remove_folder(const fs::path& folder) {
  require(keeper::empty_folder(folder.c_str()) && ::rmdir(folder.c_str()) == 0, "remove " + folder.string());
}

// A launcher holds a lock on its folder, which also keeps systemd's cleaner away.
Fd lock_on(const fs::path& folder) {
  Fd lock{::open(folder.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  struct stat status {};
  const bool is_ours = lock && ::fstat(lock.get(), &status) == 0 && status.st_uid == ::geteuid();
  return is_ours && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : Fd{};
}

// What a killed launcher has left. One that is starting has made nothing in its folder yet.
void remove_stale_folders(const fs::path& scratch) {
  for (const fs::path& path : fs::directory_iterator{scratch}) {
    if (!path.filename().native().starts_with(folder_prefix) || ::access((path / "roots").c_str(), F_OK) != 0)
      continue;
    if (const Fd lock = lock_on(path); lock && keeper::empty_folder(path.c_str())) ::rmdir(path.c_str());
  }
}

// An interpreter starts before there is an init to look names up for it, and chdir is never looked up.
class HostNames {
 public:
  HostNames(std::string skeleton, std::string folder)
      : skeleton_{std::move(skeleton)}, folder_{std::move(folder)} {}

  // Of a path, or of the value in NAME=VALUE.
  std::string of(std::string word) const {
    const std::size_t start = word.find('=') + 1;
    const std::string value = word.substr(start) + "/";
    if (value.starts_with("/workspace/") && !is_of_a_toolchain(value)) return word.insert(start, folder_);
    if (value.starts_with("/judged/") || word == wire::preload_library) return word.insert(start, skeleton_);
    return word;
  }

  wire::Arguments of(wire::Arguments& words) const {
    wire::Arguments changed;
    for (const char* word : words.pointers()) {
      if (word != nullptr && !changed.add(of(word))) throw std::runtime_error{"TMPDIR is too long"};
    }
    return changed;
  }

 private:
  // The host may have a /workspace too.
  bool is_of_a_toolchain(const std::string& path) const {
    const std::size_t end = path.find('/', sizeof "/workspace");
    return end != std::string::npos && fs::is_directory(skeleton_ + path.substr(0, end));
  }

  std::string skeleton_;
  std::string folder_;
};

template <std::size_t Size>
void copy_path(const std::string& path, std::array<char, Size>& copy) {
  if (path.size() >= Size) throw std::runtime_error{"TMPDIR is too long"};
  copy[path.copy(copy.data(), Size)] = '\0';
}

class LandlockSite final : public Site {
 public:
  LandlockSite(uid_t first_uid, const fs::path& scratch)
      : version_{::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION)} {
    require(version_ > 0,
            "ask for Landlock (Linux 5.13 is needed, with `landlock` among its security modules)");
    require(::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "become the subreaper");
    first_uid_ = first_usable_uid(first_uid);
    std::string name = scratch / (std::string{folder_prefix} + "XXXXXX");
    require(::mkdtemp(name.data()) != nullptr,
            "make a folder for runs' files in " + scratch.string() + " (TMPDIR)");
    folder_ = fs::canonical(name);
    lock_ = lock_on(folder_);
    remove_stale_folders(scratch);
    ::umask(0);
    // The daemon may become another user. Nobody can list the names that it chooses.
    require(::mkdir((folder_ / "roots").c_str(), 01733) == 0 &&
                ::chmod(folder_.c_str(), ::geteuid() == 0 ? 0711 : 0700) == 0,
            "prepare " + folder_.string());
  }

  ~LandlockSite() override {
    if (keeper::empty_folder(folder_.c_str())) ::rmdir(folder_.c_str());
  }

  Means means() const override {
    if (!first_uid_) return {Isolation::landlock, false, false, ::geteuid(), ::getegid()};
    return {Isolation::landlock, false, true, *first_uid_, *first_uid_, most_slots};
  }

  Fd folder_for_skeletons() const override { return open_file(folder_ / "roots", O_PATH); }

  pid_t start_slot(wire::SlotRequest& request, int socket, int root, unsigned number) override {
    const fs::path folder = folder_ / std::to_string(number);
    require(::mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST, "make " + folder.string());
    const pid_t pid = ::fork();
    require(pid >= 0, "fork");
    if (pid > 0) return pid;
    keeper::Slot slot = slot_for(request, socket, means());
    live_as_slot(slot, [&] {
      const fs::path skeleton = fs::read_symlink(descriptor_path(root));
      limit_resources(request.stack, Isolation::landlock);
      limit_pending_signals();
      require(keeper::offer_to_the_oom_killer(), "raise oom_score_adj");
      give_up_privileges(number, folder);
      make_rules(version_, skeleton, folder, slot.landlock);
      become_keeper_in(skeleton, folder, request, slot);
    });
  }

  void remove_slot(unsigned number) override { remove_folder(folder_ / std::to_string(number)); }

 private:
  void give_up_privileges(unsigned number, const fs::path& folder) const {
    if (first_uid_) {
      const uid_t id = *first_uid_ + number;
      require(::chown(folder.c_str(), id, id) == 0 && ::syscall(SYS_setgroups, 0, nullptr) == 0 &&
                  ::setresgid(id, id, id) == 0 && ::setresuid(id, id, id) == 0,
              "take the slot's uid");
    }
    // Init can read its programs' memory only if they are dumpable.
    require(keeper::drop_capabilities() && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                ::prctl(PR_SET_DUMPABLE, 1) == 0,
            "drop capabilities");
    require(::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0, "tie the slot to the launcher");
  }

  [[noreturn]] static void become_keeper_in(const fs::path& skeleton, const fs::path& folder,
                                            wire::SlotRequest& request, keeper::Slot& slot) {
    const HostNames names{skeleton, folder};
    copy_path(skeleton, slot.landlock.skeleton);
    copy_path(folder, slot.landlock.folder);
    copy_path(names.of(request.script.pointers()[0] != nullptr ? request.script.bytes.data() : std::string{}),
              slot.script);
    request.interpreter = names.of(request.interpreter);
    request.environment = names.of(request.environment);
    require(request.environment.add("TMPDIR=" + (folder / "tmp").native()), "set TMPDIR");
    ::umask(022);
    fs::copy(skeleton / "workspace", folder / "workspace");
    fs::current_path(folder / "workspace");
    become_keeper(request, slot, names.of(wire::preload_library).c_str());
  }

  long version_;
  std::optional<uid_t> first_uid_;
  fs::path folder_;
  Fd lock_;
};

}  // namespace

std::unique_ptr<Site> landlock_site(uid_t first_uid, const std::string& scratch) {
  return std::make_unique<LandlockSite>(first_uid, scratch);
}

}  // namespace judged::sandbox::launcher
