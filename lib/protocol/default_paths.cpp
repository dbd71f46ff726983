#include "protocol/default_paths.hpp"

#include <unistd.h>

#include <cstdlib>
#include <vector>

namespace judged::protocol {
namespace {

namespace fs = std::filesystem;

// The XDG specification has a relative path ignored.
fs::path folder_named_by(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

fs::path in_xdg_folder(const char* variable, const char* within_home, const char* name) {
  if (const fs::path named = folder_named_by(variable); !named.empty()) return named / "judged" / name;
  const fs::path home = folder_named_by("HOME");
  return home.empty() ? home : home / within_home / "judged" / name;
}

// A batch job may inherit the name of a folder that its node lacks, and MCP clients pass on few variables.
std::vector<fs::path> users_sockets() {
  std::vector<fs::path> sockets;
  for (const fs::path& folder :
       {folder_named_by("XDG_RUNTIME_DIR"), fs::path{"/run/user"} / std::to_string(::geteuid())}) {
    if (::access(folder.c_str(), W_OK) == 0) sockets.push_back(folder / "judged/judged.sock");
  }
  sockets.push_back(in_xdg_folder("XDG_STATE_HOME", ".local/state", "judged.sock"));
  return sockets;
}

}  // namespace

fs::path default_bank() {
  return ::geteuid() == 0 ? "/var/lib/judged/bank" : in_xdg_folder("XDG_DATA_HOME", ".local/share", "bank");
}

fs::path default_state() {
  return ::geteuid() == 0 ? "/var/lib/judged/state"
                          : in_xdg_folder("XDG_STATE_HOME", ".local/state", "state");
}

fs::path socket_to_listen_on() { return ::geteuid() == 0 ? system_socket : users_sockets().front(); }

fs::path socket_to_connect_to() {
  if (::geteuid() == 0) return system_socket;
  for (const fs::path& own : users_sockets()) {
    if (std::error_code absent; fs::is_socket(own, absent)) return own;
  }
  return system_socket;
}

}  // namespace judged::protocol
