#pragma once

#include <memory>
#include <string>

#include "base/fd.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox::launcher {

inline constexpr unsigned most_slots = 2048;

// Where slots stand, and how they are kept apart from the host.
class Site {
 public:
  virtual ~Site() = default;

  virtual Means means() const = 0;
  // In which the daemon makes its roots by itself. Without one, builders make them.
  virtual Fd folder_for_skeletons() const { return {}; }
  // Starts a slot's keeper, which serves the daemon on `socket`, and returns its pid.
  virtual pid_t start_slot(wire::SlotRequest& request, int socket, int root, unsigned slot) = 0;
  // Once its keeper has ended.
  virtual void remove_slot(unsigned slot) = 0;
};

// `named_cgroup` is the --cgroup flag, or empty.
std::unique_ptr<Site> full_site(uid_t first_uid, const std::string& named_cgroup);
std::unique_ptr<Site> user_site(const std::string& named_cgroup);
// It makes a folder of its own in `scratch`.
std::unique_ptr<Site> landlock_site(uid_t first_uid, const std::string& scratch);

}  // namespace judged::sandbox::launcher
