#include "sandbox/launcher/tap.hpp"

#include <arpa/inet.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <net/route.h>
#include <sched.h>
#include <sys/ioctl.h>

#include <cstring>

#include "base/file.hpp"

namespace judged::sandbox::launcher {
namespace {

sockaddr address_of(const char* text) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {::inet_addr(text)}};
  sockaddr general{};
  std::memcpy(&general, &address, sizeof address);
  return general;
}

template <class Argument>
void configure(int fd, unsigned long request, Argument argument) {
  if (::ioctl(fd, request, &argument) != 0) throw_errno("set up the sandbox's network");
}

}  // namespace

Fd open_tap(int devices) {
  if (::unshare(CLONE_NEWNET) != 0) throw_errno("create a network namespace");
  Fd tap{::openat(devices, "tun", O_RDWR | O_CLOEXEC)};
  if (!tap) throw_errno("open /dev/net/tun");
  return tap;
}

void bring_up(int tap) {
  const Fd control{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  configure(tap, TUNSETIFF, ifreq{{"tap0"}, {.ifru_flags = IFF_TAP | IFF_NO_PI}});
  configure(control.get(), SIOCSIFADDR, ifreq{{"tap0"}, {address_of("10.0.2.15")}});
  configure(control.get(), SIOCSIFNETMASK, ifreq{{"tap0"}, {address_of("255.255.255.0")}});
  configure(control.get(), SIOCSIFFLAGS, ifreq{{"tap0"}, {.ifru_flags = IFF_UP}});
  configure(control.get(), SIOCSIFFLAGS, ifreq{{"lo"}, {.ifru_flags = IFF_UP}});
  configure(control.get(), SIOCADDRT,
            rtentry{.rt_dst = address_of("0.0.0.0"),
                    .rt_gateway = address_of("10.0.2.2"),
                    .rt_genmask = address_of("0.0.0.0"),
                    .rt_flags = RTF_UP | RTF_GATEWAY});
}

}  // namespace judged::sandbox::launcher
