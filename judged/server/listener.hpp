#pragma once

#include <optional>

#include "base/fd.hpp"
#include "base/storage.hpp"
#include "judged/config/config.hpp"

namespace judged {

// The daemon's socket file: the one that systemd passed, or else one that is bound while the daemon is still
// root and refuses connections until listen().
class Listener {
 public:
  Listener(SocketConfig config, const std::optional<Account>& owner);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  Fd listen();
  const KnownFile& file() const { return file_; }

 private:
  void set_access(const std::optional<Account>& owner) const;

  SocketConfig config_;
  Fd socket_;
  KnownFile file_{config_.path};
  bool ours_{};
};

struct Credentials {
  uid_t uid{};
  bool may_connect{};
  bool admin{};
  bool service{};
};

Credentials credentials_of(int connection, const SocketConfig& config);

}  // namespace judged
