#include "judged/engine/uplink.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

// passt's stream has each Ethernet frame after its length.
constexpr std::size_t length_bytes = 4;
constexpr std::size_t max_frame_bytes = 1U << 17U;

// A socket that is bound to the tap device can send such a frame, and passt would deliver it on the host.
bool is_for_loopback(std::string_view frame) {
  constexpr std::size_t type_at = 12;
  constexpr std::size_t destination_at = 30;
  return frame.size() > destination_at && frame.substr(type_at, 2) == std::string_view{"\x08\x00", 2} &&
         (frame[destination_at] == 127 || frame[destination_at] == 0);
}

pid_t spawn_passt(const std::string& program, int link) {
  // Without --no-map-gw the gateway's address would lead to the host's loopback.
  std::vector<std::string> words = split(
      "--fd 3 --foreground --quiet --ipv4-only --no-map-gw --no-dhcp --no-icmp "
      "--address 10.0.2.15 --netmask 24 --gateway 10.0.2.2 --dns-forward 10.0.2.3 --runas");
  words.insert(words.begin(), program);
  words.push_back(std::to_string(::geteuid()) + ":" + std::to_string(::getegid()));
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, link, 3);
  posix_spawn_file_actions_addclosefrom_np(&files, 4);
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, argv[0], &files, nullptr, argv.data(), &argv.back());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error{error, std::generic_category(), "start " + program};
  return pid;
}

}  // namespace

Uplink::Uplink(const std::string& passt, Fd tap) : tap_{std::move(tap)} {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("socketpair");
  link_.reset(ends[0]);
  passt_ = spawn_passt(passt, Fd{ends[1]}.get());
  carrier_ = std::jthread{[this] { carry_frames(); }};
}

Uplink::~Uplink() {
  ::shutdown(link_.get(), SHUT_RDWR);
  ::kill(passt_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(passt_, nullptr, 0));
}

void Uplink::check() const {
  pollfd link{link_.get(), 0};
  if (::poll(&link, 1, 0) > 0)
    throw std::runtime_error{
        "passt, which gives the evaluator its network, has ended; its own words are above"};
}

void Uplink::carry_frames() const {
  std::vector<char> frame(length_bytes + max_frame_bytes);
  char* const body = &frame[length_bytes];
  for (std::array<pollfd, 2> events{{{link_.get(), POLLIN}, {tap_.get(), POLLIN}}};;) {
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), -1)) < 0) return;
    std::uint32_t length = 0;
    if (events[0].revents != 0) {
      if (::recv(link_.get(), &length, length_bytes, MSG_WAITALL) != length_bytes) return;
      length = ntohl(length);
      if (length > max_frame_bytes || ::recv(link_.get(), body, length, MSG_WAITALL) != length) return;
      [[maybe_unused]] const ssize_t may_be_lost = ::write(tap_.get(), body, length);
    } else {
      const ssize_t size = ::read(tap_.get(), body, max_frame_bytes);
      if (size <= 0) return;
      if (is_for_loopback({body, static_cast<std::size_t>(size)})) continue;
      length = htonl(static_cast<std::uint32_t>(size));
      std::memcpy(frame.data(), &length, length_bytes);
      if (::send(link_.get(), frame.data(), length_bytes + static_cast<std::size_t>(size), MSG_NOSIGNAL) < 0)
        return;
    }
  }
}

}  // namespace judged
