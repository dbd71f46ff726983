#include "judged/host/accounts.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include <memory>

#include "base/file.hpp"
#include "base/number.hpp"

namespace judged {

std::optional<Account> find_user(const std::string& name) {
  const auto id = parse_number<unsigned>(name);
  const passwd* entry = id ? ::getpwuid(*id) : ::getpwnam(name.c_str());
  if (entry == nullptr) return std::nullopt;
  return Account{entry->pw_name, entry->pw_uid, entry->pw_gid};
}

std::optional<gid_t> find_group(const std::string& name) {
  const group* entry = ::getgrnam(name.c_str());
  return entry != nullptr ? entry->gr_gid : parse_number<unsigned>(name);
}

void drop_privileges(const std::optional<Account>& account) {
  for (cap_value_t capability = 0; capability < cap_max_bits(); ++capability) {
    // Only a privileged process may. For any other, no_new_privs does as much.
    if (cap_drop_bound(capability) != 0 && errno != EPERM) throw_errno("drop the capability bounding set");
  }
  if (account && (account->uid != ::geteuid() || account->uid == 0) &&
      (::initgroups(account->name.c_str(), account->gid) != 0 || ::setgid(account->gid) != 0 ||
       ::setuid(account->uid) != 0)) {
    throw_errno("become the user " + account->name);
  }
  const std::unique_ptr<std::remove_pointer_t<cap_t>, decltype(&cap_free)> none{cap_init(), cap_free};
  if (cap_set_proc(none.get()) != 0) throw_errno("drop capabilities");
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw_errno("set no_new_privs");
}

}  // namespace judged
