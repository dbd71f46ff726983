#include "http/client.hpp"

#include <netdb.h>
#include <poll.h>

#include <system_error>

#include "base/fd.hpp"
#include "http/tls.hpp"
#include "http/wire.hpp"

namespace judged::http {
namespace {

Fd connect_to(const Endpoint& endpoint, Clock::time_point deadline, const std::stop_token& stop) {
  const sockaddr_storage address = endpoint.address.with_port(endpoint.port);
  Fd socket{::socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  int error = 0;
  if (!socket || ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    error = errno;
  if (error == EINPROGRESS) {
    const std::stop_callback give_up{stop, [&] { ::shutdown(socket.get(), SHUT_RDWR); }};
    Stream waiting{socket.get()};
    waiting.deadline = deadline;
    waiting.await(POLLOUT);
    socklen_t size = sizeof error;
    ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) throw NetworkError{std::generic_category().message(error)};
  return socket;
}

// Each address gets its share of the time, so that a dead one does not hide the next.
Fd connect_to_any(std::span<const Address> addresses, const Post& post, Clock::time_point deadline) {
  for (; addresses.size() > 1; addresses = addresses.subspan(1)) {
    const auto share = (deadline - Clock::now()) / std::ssize(addresses);
    try {
      return connect_to({addresses.front(), post.url.port}, Clock::now() + share, post.stop);
    } catch (const NetworkError&) {
      continue;
    }
  }
  return connect_to({addresses.front(), post.url.port}, deadline, post.stop);
}

}  // namespace

std::vector<Address> resolve_by_system(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(name.c_str(), nullptr, &hints, &first); error != 0)
    throw NetworkError{::gai_strerror(error)};
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner{first, ::freeaddrinfo};
  std::vector<Address> addresses;
  for (const addrinfo* one = first; one != nullptr; one = one->ai_next)
    addresses.push_back(Address::of(*one->ai_addr));
  return addresses;
}

Fd dial(const std::string& host, std::uint16_t port, Clock::time_point deadline) {
  std::vector<Address> addresses = evident_addresses(host);
  if (addresses.empty()) addresses = resolve_by_system(host);
  return connect_to_any(addresses, {.url = {.port = port}}, deadline);
}

Response send(const Post& post, const Resolver& resolve) {
  const Clock::time_point deadline = Clock::now() + post.timeout;
  const Url& url = post.url;
  std::vector<Address> addresses = evident_addresses(url.host);
  if (addresses.empty()) addresses = resolve(url.host);
  if (addresses.empty()) throw NetworkError{"its name has no address"};
  if (post.guard != nullptr) addresses = post.guard->permitted(url, std::move(addresses));

  const Fd socket = connect_to_any(addresses, post, deadline);
  const std::stop_callback give_up{post.stop, [&] { ::shutdown(socket.get(), SHUT_RDWR); }};
  const auto stream = url.secure ? tls_to(url.host, socket.get()) : std::make_unique<Stream>(socket.get());
  stream->deadline = deadline;
  RequestHead head{post.method, url.path + url.query, post.headers};
  head.headers.insert({{"Host", url.authority},
                       {"Content-Type", "application/json"},
                       {"User-Agent", "judged/" JUDGED_VERSION}});
  return round_trip(*stream, head, post.body, post.max_reply_bytes);
}

}  // namespace judged::http
