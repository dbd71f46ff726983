#include "judged/server/listener.hpp"

#include <sys/acl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <set>

#include "base/file.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

Fd new_socket() {
  Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (!socket) throw_errno("socket");
  return socket;
}

int at_address(const std::string& path, int socket, int (*call)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    throw std::runtime_error{"the socket path " + path +
                             " is too long: at most 107 bytes fit. Choose a shorter one."};
  }
  path.copy(address.sun_path, path.size());
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

void remove_if_stale(const fs::path& path) {
  const bool answered = at_address(path, new_socket().get(), ::connect) == 0 || errno == EAGAIN;
  if (answered)
    throw std::runtime_error{"another judged already listens on " + path.string() +
                             ". Stop it, or use --socket."};
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status)) return;
  if (!fs::is_socket(status))
    throw std::runtime_error{path.string() + " exists and is no socket. Choose another --socket."};
  fs::remove(path);
}

std::vector<gid_t> groups_of(int connection) {
  socklen_t size = 0;
  ::getsockopt(connection, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size);
  std::vector<gid_t> groups(size / sizeof(gid_t));
  if (::getsockopt(connection, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) != 0) groups.clear();
  return groups;
}

}  // namespace

Listener::Listener(SocketConfig config, const std::optional<Account>& owner) : config_{std::move(config)} {
  if (const int given = sd_listen_fds(1); given > 0) {
    socket_.reset(SD_LISTEN_FDS_START);
    if (given > 1 || sd_is_socket_unix(socket_.get(), SOCK_STREAM, 1, config_.path.c_str(), 0) != 1) {
      throw std::runtime_error{"systemd passed a socket other than " + config_.path.string() +
                               ". Make ListenStream in judged.socket and socket.path agree."};
    }
    set_access(owner);
    return;
  }
  ours_ = true;
  socket_ = new_socket();
  const mode_t mask = ::umask(022);
  fs::create_directories(config_.path.parent_path());
  ::umask(mask);
  remove_if_stale(config_.path);
  if (at_address(config_.path, socket_.get(), ::bind) != 0) throw_errno("bind " + config_.path.string());
  file_ = KnownFile{config_.path};
  set_access(owner);
}

// This fails where only root may write, and then the next start replaces the file.
Listener::~Listener() {
  if (ours_ && file_.loss().empty()) ::unlink(config_.path.c_str());
}

void Listener::set_access(const std::optional<Account>& owner) const {
  const char* path = config_.path.c_str();
  const gid_t group = config_.group.value_or(config_.admin_group.value_or(::getegid()));
  // An ordinary user's own group may be everyone's.
  const mode_t mode =
      config_.admin == 0 || config_.group || config_.admin_group || config_.service_group ? 0660 : 0600;
  if (::lchown(path, owner ? owner->uid : config_.admin, group) != 0 || ::chmod(path, mode) != 0) {
    throw_errno("set the permissions of " + config_.path.string());
  }
  // A file has one group, so the others need an access list.
  std::set<gid_t> others{config_.service_group.value_or(group), config_.admin_group.value_or(group)};
  others.erase(group);
  if (others.empty()) return;
  std::string list = "u::rw,g::rw,o::-,m::rw";
  for (const gid_t other : others) list += ",g:" + std::to_string(other) + ":rw";
  const std::unique_ptr<std::remove_pointer_t<acl_t>, decltype(&acl_free)> acl{acl_from_text(list.c_str()),
                                                                               acl_free};
  if (acl_set_file(path, ACL_TYPE_ACCESS, acl.get()) != 0)
    throw_errno("set the access list of " + config_.path.string());
}

Fd Listener::listen() {
  if (::listen(socket_.get(), SOMAXCONN) != 0) throw_errno("listen on " + config_.path.string());
  return std::move(socket_);
}

Credentials credentials_of(int connection, const SocketConfig& config) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  std::vector<gid_t> groups = groups_of(connection);
  groups.push_back(peer.gid);
  const auto in = [&](const std::optional<gid_t>& group) {
    return std::ranges::find(groups, group) != groups.end();
  };
  const bool admin = peer.uid == 0 || peer.uid == config.admin || in(config.admin_group);
  return {peer.uid, admin || peer.uid == ::geteuid() || in(config.group) || in(config.service_group), admin,
          admin || in(config.service_group)};
}

}  // namespace judged
