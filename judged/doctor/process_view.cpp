#include "judged/doctor/process_view.hpp"

#include <mntent.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <memory>

#include "base/file.hpp"

namespace judged {

Words seen_through(std::string mounts) {
  const std::unique_ptr<FILE, int (*)(FILE*)> table{::fmemopen(mounts.data(), mounts.size(), "r"), ::fclose};
  if (!table) throw_errno("read a table of mounts");
  bool processes = false;
  bool totals = false;
  bool cgroups = false;
  bool bus = true;
  mntent entry{};
  std::array<char, 8192> line{};
  while (::getmntent_r(table.get(), &entry, line.data(), line.size()) != nullptr) {
    const std::string_view type = entry.mnt_type;
    const std::string_view place = entry.mnt_dir;
    const auto has = [&](const char* option) { return ::hasmntopt(&entry, option) != nullptr; };
    processes |= type == "proc" && !has("hidepid=invisible") && !has("hidepid=ptraceable");
    totals |= type == "proc" && !has("subset=pid");
    cgroups |= type == "cgroup" || type == "cgroup2";
    // The host's own /run is never read-only, so such a one covers it.
    if (place == "/run" || place == "/run/dbus") bus = !has("ro") || type != "tmpfs";
  }
  Words seen;
  if (processes) seen.emplace_back("other users' processes");
  if (totals) seen.emplace_back("the host's counters in /proc");
  if (cgroups) seen.emplace_back("the cgroups");
  if (bus) seen.emplace_back("the services' sockets in /run");
  return seen;
}

std::vector<ProcessView> process_views() {
  std::vector<ProcessView> views;
  for (const auto& folder : std::filesystem::directory_iterator{"/proc"}) {
    const std::string name = folder.path().filename();
    if (std::isdigit(static_cast<unsigned char>(name.front())) == 0) continue;
    try {
      // The folder's owner would not do: a process can give it to root.
      const std::string status = read_file(folder.path() / "status");
      constexpr std::string_view label = "\nUid:";
      const auto uid = static_cast<uid_t>(std::stoul(status.substr(status.find(label) + label.size())));
      views.push_back({std::stoi(name), uid, seen_through(read_file(folder.path() / "mounts"))});
    } catch (const std::system_error&) {
      continue;  // it has ended, or is hidden
    }
  }
  return views;
}

}  // namespace judged
