#pragma once

#include <filesystem>

// Where a daemon's files are when nothing names them: the system's folders for root, and else the XDG ones.
namespace judged::protocol {

inline constexpr const char* system_socket = "/run/judged/judged.sock";

// These three are empty for a user without a home.
std::filesystem::path default_bank();
std::filesystem::path default_state();
std::filesystem::path socket_to_listen_on();

// That of the user's own daemon if there is one, and else the system's.
std::filesystem::path socket_to_connect_to();

}  // namespace judged::protocol
