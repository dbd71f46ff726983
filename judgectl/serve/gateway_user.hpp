#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

// Who the gateway is when root starts it.
namespace judged::ctl {

// Its user and group. Neither Debian nor systemd hands this number out, whereas `nobody` is shared. It is low
// enough for a container that has only 65,536.
inline constexpr unsigned gateway_id = 65530;

// Whether this process could become that user, and stop it and remove its files afterwards.
bool may_lend_gateway_id();

// With the files in it, which an earlier start may have left to another user.
void hand_over(const std::filesystem::path& folder, uid_t user, gid_t group);

// Gives up every capability for good. With the daemon's service group, it first becomes `gateway_id`.
void become_gateway(std::optional<gid_t> service_group);

}  // namespace judged::ctl
