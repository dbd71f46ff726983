#include "sandbox/launcher/cgroup_tree.hpp"

#include <sys/mount.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "base/cgroup.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "sandbox/keeper/procfs.hpp"
#include "sandbox/launcher/claim.hpp"

namespace judged::sandbox::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* how_to_start_alone =
    " Start it in a cgroup of its own:\n  sudo systemd-run --scope -p Delegate=yes {command}\n"
    "Without systemd, name an empty cgroup with --cgroup DIR.";

bool has(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

// The launcher, the daemon, and a `judgectl serve` that has started that.
bool are_ours(const std::vector<std::string>& pids) {
  std::vector<std::string> ours{std::to_string(::getppid()), std::to_string(::getpid())};
  const std::string starter = std::to_string(keeper::status_of(::getppid()).number("PPid:").value_or(0));
  if (keeper::KernelText{keeper::open_about(std::stoi(starter), "comm").get()}.after("") == "judgectl\n")
    ours.push_back(starter);
  return std::ranges::all_of(pids, [&](const std::string& pid) { return has(ours, pid); });
}

bool has_controllers(const fs::path& cgroup) {
  const auto offered = split(read_file(cgroup / "cgroup.controllers"));
  return has(offered, "memory") && has(offered, "pids");
}

void set(const fs::path& file, const std::string& value) {
  const Fd fd = open_file(file, O_WRONLY);
  if (::write(fd.get(), value.data(), value.size()) < 0)
    throw_errno("write " + value + " to " + file.string());
}

void make_cgroup(const fs::path& path) {
  if (::mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) throw_errno("create the cgroup " + path.string());
}

void remove_cgroups(const fs::path& path) {
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator{path, gone}) {
    if (entry.is_directory(gone)) remove_cgroups(entry.path());
  }
  // Killed processes can take a moment to leave.
  for (int tries = 0; ::rmdir(path.c_str()) != 0 && errno != ENOENT; ++tries) {
    if (errno != EBUSY || tries == 2000) throw_errno("remove the cgroup " + path.string());
    ::usleep(1000);
  }
}

// A descriptor from which ".." leads nowhere.
Fd open_detached(const fs::path& path) {
  Fd fd{::open_tree(AT_FDCWD, path.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC)};
  if (!fd) throw_errno("open_tree " + path.string());
  return fd;
}

void give(const fs::path& path, uid_t owner) {
  if (::chown(path.c_str(), owner, owner) == 0) return;
  throw_errno("give " + path.string() + " to uid " + std::to_string(owner) +
              " (in a container with few uids, lower sandbox.first_uid)");
}

template <class Step>
void log_failure_of(Step step) noexcept {
  try {
    step();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "judged-launcher: %s\n", error.what());
  }
}

}  // namespace

CgroupTree::CgroupTree(unsigned daemon_number, const std::string& named_base)
    : unified_{!own_cgroup("memory")}, name_{"judged-" + std::to_string(daemon_number)} {
  if (!unified_ && !named_base.empty()) {
    throw std::runtime_error{
        "--cgroup is for cgroup v2, and this host keeps its memory controller on v1. Leave it out."};
  }
  for (const std::string controller : {"memory", "pids", "cpuacct"}) {
    const auto base = named_base.empty() ? own_cgroup(unified_ ? "" : controller) : fs::path{named_base};
    if (!base) {
      throw std::runtime_error{"No cgroup file system with the " + controller +
                               " controller is mounted. Mount cgroup2 on /sys/fs/cgroup."};
    }
    bases_.push_back(*base);
  }
  try {
    for (const fs::path& base : bases_) remove_cgroups(base / name_);
    if (unified_) set_up_unified(!named_base.empty());
    for (const fs::path& base : bases_) make_cgroup(base / name_);
  } catch (...) {
    tear_down();
    throw;
  }
}

CgroupTree::~CgroupTree() { tear_down(); }

bool CgroupTree::is_delegated() {
  const auto base = own_cgroup("memory") ? std::nullopt : own_cgroup("");
  return base && ::access((*base / "cgroup.subtree_control").c_str(), W_OK) == 0 && has_controllers(*base) &&
         are_ours(split(read_file(*base / "cgroup.procs")));
}

void CgroupTree::set_up_unified(bool named) {
  const fs::path& base = bases_[0];
  if (!fs::exists(base / "cgroup.controllers")) {
    throw std::runtime_error{base.string() +
                             " is not a cgroup. Create one with mkdir beneath /sys/fs/cgroup."};
  }
  const bool true_root = !fs::exists(base / "cgroup.type");
  const auto residents = true_root ? std::vector<std::string>{} : split(read_file(base / "cgroup.procs"));
  if (!are_ours(residents)) {
    throw std::runtime_error{"On cgroup v2 judged must be alone in its cgroup, but " + base.string() +
                             " holds other processes." +
                             (named ? " Name an empty one." : how_to_start_alone)};
  }
  if (!has_controllers(base)) {
    throw std::runtime_error{
        "The cgroup " + base.string() +
        " lacks the memory or pids controller, which its parent's cgroup.subtree_control "
        "and the kernel's command line must allow." +
        how_to_start_alone};
  }
  make_cgroup(base / name_);
  if (!residents.empty()) {
    make_cgroup(base / name_ / "daemon");
    moved_into_leaf_ = true;
    for (const std::string& pid : residents) set(base / name_ / "daemon/cgroup.procs", pid);
  }
  enabled_controllers_ = !true_root && split(read_file(base / "cgroup.subtree_control")).empty();
  for (const fs::path& cgroup : {base, base / name_}) set(cgroup / "cgroup.subtree_control", "+memory +pids");
}

void CgroupTree::remove_stale() const {
  for (const fs::path& base : bases_) {
    for (const auto& entry : fs::directory_iterator{base}) {
      unsigned number = 0;
      char more = 0;
      if (std::sscanf(entry.path().filename().c_str(), "judged-%u%c", &number, &more) != 1) continue;
      if (const auto abandoned = try_claim(number)) log_failure_of([&] { remove_cgroups(entry.path()); });
    }
  }
}

void CgroupTree::tear_down() noexcept {
  const fs::path& base = bases_[0];
  const auto disable_controllers = [](const fs::path& cgroup) {
    set(cgroup / "cgroup.subtree_control", "-memory -pids");
  };
  if (moved_into_leaf_) {
    log_failure_of([&] {
      for (const fs::path& cgroup : {base / name_, base}) disable_controllers(cgroup);
      for (const std::string& pid : split(read_file(base / name_ / "daemon/cgroup.procs")))
        set(base / "cgroup.procs", pid);
    });
  }
  for (const fs::path& each : bases_) log_failure_of([&] { remove_cgroups(each / name_); });
  if (enabled_controllers_ && !moved_into_leaf_) log_failure_of([&] { disable_controllers(base); });
}

CgroupTree::SlotDirectories CgroupTree::add_slot(unsigned slot, uid_t keeper) const {
  const auto delegate = [&](const fs::path& base) {
    fs::path path = base / name_ / ("slot-" + std::to_string(slot));
    make_cgroup(path);
    give(path, keeper);
    return path;
  };
  SlotDirectories directories{open_detached(delegate(bases_[0])), open_detached(delegate(bases_[1])),
                              open_detached(delegate(bases_[2]))};
  if (unified_) {
    const fs::path path = delegate(bases_[0]);
    give(path / "cgroup.procs", keeper);  // needed to start a process in a sibling cgroup
    set(path / "cgroup.subtree_control", "+memory +pids");
    make_cgroup(path / "keeper");
    directories.keeper = open_file(path / "keeper", O_DIRECTORY);
  }
  return directories;
}

void CgroupTree::remove_slot(unsigned slot) const {
  for (const fs::path& base : bases_) remove_cgroups(base / name_ / ("slot-" + std::to_string(slot)));
}

}  // namespace judged::sandbox::launcher
