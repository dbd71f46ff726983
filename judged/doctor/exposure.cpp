#include "judged/doctor/exposure.hpp"

#include <acl/libacl.h>
#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "judged/doctor/process_view.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using Level = Finding::Level;

constexpr auto future_member = static_cast<uid_t>(-1);

struct User {
  std::string name;
  uid_t uid{};
  std::set<gid_t> groups;
  std::string shell;

  bool in(const std::optional<gid_t>& group) const { return group && groups.contains(*group); }
};

std::set<gid_t> groups_of(const Account& account) {
  int count = 0;
  ::getgrouplist(account.name.c_str(), account.gid, nullptr, &count);
  std::vector<gid_t> groups(static_cast<std::size_t>(count));
  ::getgrouplist(account.name.c_str(), account.gid, groups.data(), &count);
  return {groups.begin(), groups.end()};
}

// Those who may connect, but for root and the daemon; and someone who has yet to join each group.
std::vector<User> socket_users(const Config& config) {
  static std::mutex one_reader;
  const std::lock_guard lock{one_reader};
  std::vector<std::pair<Account, std::string>> accounts;
  ::setpwent();
  while (const passwd* entry = ::getpwent())
    accounts.emplace_back(Account{entry->pw_name, entry->pw_uid, entry->pw_gid}, entry->pw_shell);
  ::endpwent();
  std::vector<User> users;
  for (const auto& [account, shell] : accounts) {
    User user{account.name, account.uid, groups_of(account), shell};
    const bool is_judge = account.uid == 0 || (config.user && account.uid == config.user->uid);
    if (!is_judge && (user.in(config.socket.group) || user.in(config.socket.service_group)))
      users.push_back(std::move(user));
  }
  if (config.socket.group)
    users.push_back({"any member of socket.group", future_member, {*config.socket.group}});
  if (config.socket.service_group)
    users.push_back({"any member of socket.service_group", future_member, {*config.socket.service_group}});
  return users;
}

// `wanted` is S_IROTH, S_IWOTH or S_IXOTH. An owner can give itself anything, and an access list is taken to
// grant all that its mask allows.
bool permits(const fs::path& path, const User& user, mode_t wanted) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return false;
  const bool by_group = (status.st_mode & (wanted << 3U)) != 0;
  if (status.st_uid == user.uid || (by_group && acl_extended_file(path.c_str()) == 1)) return true;
  return user.in(status.st_gid) ? by_group : (status.st_mode & wanted) != 0;
}

bool can(const User& user, mode_t wanted, const fs::path& path) {
  std::error_code absent;
  const fs::path real = fs::canonical(path, absent);
  if (absent || !permits(real, user, wanted)) return false;
  for (fs::path folder = real; folder != folder.root_path();) {
    folder = folder.parent_path();
    if (!permits(folder, user, S_IXOTH)) return false;
  }
  return true;
}

std::optional<fs::path> readable_test(const User& user, const Problem& problem) {
  const bool may_enter = can(user, S_IXOTH, problem.data_dir);
  for (const fs::path& file : problem.secret_files()) {
    if ((may_enter || fs::is_symlink(file)) && can(user, S_IROTH, file)) return file;
  }
  return std::nullopt;
}

// One for each user, in one pass over the bank.
std::vector<std::optional<fs::path>> readable_tests(const std::vector<User>& users, const Bank& bank) {
  std::vector<std::optional<fs::path>> files(users.size());
  for (const ProblemCheck* check : bank.contents().working) {
    if (std::ranges::count(files, std::optional<fs::path>{}) == 0) break;
    const auto problem = bank.find(check->id).value().problem;
    for (std::size_t i = 0; problem && i < users.size(); ++i) {
      if (!files[i]) files[i] = readable_test(users[i], *problem);
    }
  }
  return files;
}

void examine_user(const User& user, const Config& config, const std::optional<fs::path>& readable,
                  Findings& findings) {
  const std::string owner = config.user ? config.user->name : "root";
  const auto shut = [&](const fs::path& folder) {
    return shell_words({"chown", "-R", owner + ":", folder}) + " && " + shell_words({"chmod", "700", folder});
  };
  if (readable) {
    findings.push_back({Level::warning, "hidden tests",
                        fmt::format("{} may use the socket and can read hidden tests, such as {}.", user.name,
                                    readable->string()),
                        shut(config.bank.data_dir)});
  }
  if (can(user, S_IROTH, config.ledger_file()) || can(user, S_IWOTH, config.state_dir) ||
      can(user, S_IWOTH, config.runs_dir)) {
    findings.push_back({Level::warning, "state",
                        user.name + " may use the socket and can read other runs' code or change the record.",
                        shut(config.state_dir)});
  }
  std::vector<std::string> powers;
  if (user.in(config.socket.admin_group)) powers.emplace_back("socket.admin_group");
  for (const char* group : {"sudo", "wheel", "docker", "lxd", "disk"}) {
    if (user.in(find_group(group))) powers.emplace_back(group);
  }
  if (powers.empty()) return;
  findings.push_back(
      {Level::warning, "socket users",
       fmt::format("{} may use the socket and is in {}, so a model with its shell can get round the rules.",
                   user.name, join(powers)),
       "Run the model as a user of its own, whose only extra group is socket.group."});
}

// Only a running client shows how it was started, so a user who runs nothing is not taken to be confined.
Finding examine_view(const User& user, const std::vector<ProcessView>& views) {
  const auto warning = [&](const std::string& what, const std::string& fix) {
    return Finding{
        Level::warning, "processes",
        fmt::format("{} may use the socket and {}. A submission can pass a hidden test out that way.",
                    user.name, what),
        fix};
  };
  const std::string confine = "`sudo " + shell_words({"judged-confine", user.name}) + "`";
  bool runs = false;
  for (const ProcessView& view : views) {
    if (view.uid != user.uid) continue;
    runs = true;
    if (view.sees.empty()) continue;
    return warning(fmt::format("its process {} can see {}", view.pid, join(view.sees)),
                   "End that process, and start the model's client only through " + confine + ".");
  }
  if (!runs) {
    return warning("can see other users' processes and the cgroups, unless its client is confined",
                   "Start the model's client through " + confine + ", and run this again while it runs.");
  }
  if (const fs::path shell = fs::path{user.shell}.filename(); shell != "nologin" && shell != "false") {
    return warning("can log in, as over SSH, to see other users' processes and the cgroups",
                   shell_words({"usermod", "--shell", "/usr/sbin/nologin", user.name}));
  }
  return {Level::ok, "processes", user.name + " sees only its own processes, and no cgroups."};
}

}  // namespace

void examine_exposure(const Config& config, const Bank& bank, Findings& findings) {
  const std::size_t before = findings.size();
  if (!config.socket.group) {
    findings.push_back(
        {Level::warning, "hidden tests",
         config.socket.admin == 0
             ? "Only root may use the socket, and a model with root's shell can read the hidden tests."
             : "Only the daemon's own user may use the socket, and a model with that user's shell can read "
               "the hidden tests.",
         "Set socket.group, and run the model as an ordinary member of it."});
  }
  const std::vector<User> users = socket_users(config);
  const auto readable = readable_tests(users, bank);
  for (std::size_t i = 0; i < users.size(); ++i) examine_user(users[i], config, readable[i], findings);
  if (findings.size() == before)
    findings.push_back(
        {Level::ok, "hidden tests", "No user of the socket can read the tests or the ledger."});
  const std::vector<ProcessView> views = process_views();
  for (const User& user : users) {
    if (user.uid != future_member && user.in(config.socket.group))
      findings.push_back(examine_view(user, views));
  }
}

void examine_wsl(const Config& config, const std::string& kernel_release, Findings& findings) {
  if (lower_case(kernel_release).find("microsoft") == std::string::npos) return;
  findings.push_back({Level::warning, "WSL",
                      "A model with a Windows shell can become root here with `wsl.exe -u root`, and can "
                      "read every Windows drive.",
                      "Give the model no Windows shell: run it inside WSL as an ordinary user, with interop "
                      "off. The WSL2 page of the manual has the steps."});
  constexpr long plan9_magic = 0x01021997;
  constexpr long fuse_magic = 0x65735546;  // virtiofs
  for (const fs::path& folder : {config.bank.data_dir, config.state_dir}) {
    struct statfs system {};
    if (::statfs(folder.c_str(), &system) != 0 ||
        (system.f_type != plan9_magic && system.f_type != fuse_magic))
      continue;
    findings.push_back(
        {Level::warning, "WSL",
         folder.string() + " is on a Windows drive, which every user can read, and which is slow.",
         "Move it under /var/lib/judged, and delete the copy on the Windows side."});
  }
}

}  // namespace judged
