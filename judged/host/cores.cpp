#include "judged/host/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <random>
#include <set>
#include <string>

#include "base/cgroup.hpp"
#include "base/file.hpp"

namespace judged {
namespace {

// Rounded down, since a worker that the kernel throttles slows every other.
int whole_cores_of(const std::filesystem::path& cgroup) {
  long long quota = 0;  // stays so for v2's "max", and is -1 for the same on v1
  long long period = 0;
  std::ifstream{cgroup / "cpu.max"} >> quota >> period;
  std::ifstream{cgroup / "cpu.cfs_quota_us"} >> quota;
  std::ifstream{cgroup / "cpu.cfs_period_us"} >> period;
  return quota > 0 && period > 0 ? static_cast<int>(std::clamp<long long>(quota / period, 1, INT_MAX))
                                 : INT_MAX;
}

// The least of the daemon's cgroup and the ancestors that it can see.
int cores_within_quota() {
  std::error_code hidden;
  if (!std::filesystem::exists("/proc/self/cgroup", hidden)) return INT_MAX;
  auto cgroup = own_cgroup("cpu");
  if (!cgroup) cgroup = own_cgroup("");
  int least = INT_MAX;
  for (; cgroup && cgroup->has_relative_path() && std::filesystem::exists(*cgroup / "cgroup.procs", hidden);
       cgroup = cgroup->parent_path())
    least = std::min(least, whole_cores_of(*cgroup));
  return least;
}

}  // namespace

Cores usable_cores() {
  cpu_set_t allowed{};
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) throw_errno("sched_getaffinity");
  Cores cores;
  std::vector<int> siblings;
  std::set<std::string> seen;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::string core = std::to_string(cpu);
    std::ifstream{"/sys/devices/system/cpu/cpu" + core + "/topology/thread_siblings_list"} >> core;
    (seen.insert(core).second ? cores.cpus : siblings).push_back(cpu);
  }
  cores.physical = static_cast<int>(cores.cpus.size());
  if (const int paid_for = cores_within_quota(); paid_for < cores.physical) {
    cores.physical = paid_for;
    // Containers with quotas all see all of a host's cores, and must not all take the first few.
    std::ranges::shuffle(cores.cpus, std::mt19937{std::random_device{}()});
  }
  cores.cpus.insert(cores.cpus.end(), siblings.begin(), siblings.end());
  return cores;
}

}  // namespace judged
