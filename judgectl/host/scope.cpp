#include "judgectl/host/scope.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/cgroup.hpp"
#include "base/file.hpp"
#include "judgectl/host/programs.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// logind's sessions, and the scopes that desktops, their terminals and tmux make for a user's shells.
bool is_login_session(const fs::path& cgroup) {
  for (const char* variable : {"SLURM_JOB_ID", "container"}) {
    if (std::getenv(variable) != nullptr) return false;
  }
  const auto is_in = [&](const std::string& pattern) {
    return ::fnmatch(("/sys/fs/cgroup/user.slice/user-*.slice/" + pattern).c_str(), cgroup.c_str(), 0) == 0;
  };
  const std::string name = cgroup.filename();
  return (is_in("session-*.scope") && name.starts_with("session-")) ||
         (is_in("user@*.service/*.scope") &&
          std::ranges::any_of(std::array{"app-", "vte-spawn-", "ptyxis-spawn-", "tmux-spawn-"},
                              [&](const char* start) { return name.starts_with(start); }));
}

Words own_command() {
  Words words;
  std::ifstream line{"/proc/self/cmdline"};
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  words.at(0) = fs::read_symlink("/proc/self/exe");
  return words;
}

Words followed_by(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace

Words in_delegated_scope() {
  if (!fs::exists("/sys/fs/cgroup/cgroup.controllers") || !fs::exists("/run/systemd/system")) return {};
  Words words{"systemd-run", "--scope", "--quiet", "-p", "Delegate=yes"};
  if (::geteuid() != 0) words.insert(words.begin() + 1, "--user");
  return words;
}

std::optional<std::string> leave_login_session() {
  const Words scope = in_delegated_scope();
  const auto cgroup = scope.empty() ? std::nullopt : own_cgroup("");
  if (!cgroup) return std::nullopt;
  Words command = followed_by(scope, own_command());
  if (!is_login_session(*cgroup)) {
    if (split(read_file(*cgroup / "cgroup.procs")).size() == 1) return std::nullopt;
    return "serve stays in its cgroup, which is no login session's. If it may leave that, run: " +
           shell_words(command);
  }
  // A user's own systemd may not run, and after the exec there would be no way back.
  if (output_of(followed_by(scope, {"echo"})).empty()) return "systemd gave serve no cgroup of its own.";
  ::execvp(command[0].c_str(), as_argv(command).data());
  throw_errno("run " + command[0]);
}

}  // namespace judged::ctl
