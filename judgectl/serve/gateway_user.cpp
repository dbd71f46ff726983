#include "judgectl/serve/gateway_user.hpp"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/file.hpp"

namespace judged::ctl {
namespace {

using Capabilities = std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3>;

void exchange_capabilities(long call, Capabilities& sets) {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  if (::syscall(call, &header, sets.data()) != 0) throw_errno("get or set capabilities");
}

bool maps_gateway_id(const char* map_file) {
  std::ifstream map{map_file};
  if (!map) return true;  // a kernel without user namespaces
  for (std::uint64_t first = 0, outside = 0, count = 0; map >> first >> outside >> count;) {
    if (first <= gateway_id && gateway_id < first + count) return true;
  }
  return false;
}

}  // namespace

bool may_lend_gateway_id() {
  Capabilities held{};
  exchange_capabilities(SYS_capget, held);
  return std::ranges::all_of(std::array{CAP_SETUID, CAP_SETGID, CAP_CHOWN, CAP_KILL, CAP_DAC_OVERRIDE},
                             [&](int each) { return (held[0].effective & CAP_TO_MASK(each)) != 0; }) &&
         maps_gateway_id("/proc/self/uid_map") && maps_gateway_id("/proc/self/gid_map");
}

void hand_over(const std::filesystem::path& folder, uid_t user, gid_t group) {
  const Fd opened = open_file(folder, O_DIRECTORY | O_NOFOLLOW);
  const auto give = [&](const std::filesystem::path& name) {
    if (::fchownat(opened.get(), name.c_str(), user, group, AT_SYMLINK_NOFOLLOW) != 0)
      throw_errno("give " + (folder / name).string() + " to the gateway's user");
  };
  for (const auto& entry : std::filesystem::directory_iterator{descriptor_path(opened.get())})
    give(entry.path().filename());
  give(".");
}

void become_gateway(std::optional<gid_t> service_group) {
  // This takes CAP_SETPCAP. Without it, no_new_privs alone keeps the bounding set out of reach.
  for (int capability = 0; ::prctl(PR_CAPBSET_DROP, capability) == 0;) ++capability;
  if (service_group &&
      (::setgroups(1, &*service_group) != 0 || ::setgid(gateway_id) != 0 || ::setuid(gateway_id) != 0))
    throw_errno("become the user " + std::to_string(gateway_id));
  Capabilities none{};
  exchange_capabilities(SYS_capset, none);
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw_errno("set no_new_privs");
}

}  // namespace judged::ctl
