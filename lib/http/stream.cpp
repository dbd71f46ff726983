#include "http/stream.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <system_error>

#include "http/message.hpp"

namespace judged::http {
namespace {

void throw_unless_passing(int error) {
  if (error != EAGAIN && error != EINTR) throw NetworkError{std::generic_category().message(error)};
}

}  // namespace

std::size_t Stream::read(std::span<char> buffer) {
  for (check_deadline();; await(POLLIN)) {
    const ssize_t count = ::recv(socket_, buffer.data(), buffer.size(), 0);
    if (count >= 0) return static_cast<std::size_t>(count);
    throw_unless_passing(errno);
  }
}

std::size_t Stream::write(std::string_view bytes) {
  for (check_deadline();; await(POLLOUT)) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) return static_cast<std::size_t>(count);
    throw_unless_passing(errno);
  }
}

void Stream::await(short events) const {
  for (pollfd wanted{socket_, events};;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) throw TimedOut{};
    if (::poll(&wanted, 1, static_cast<int>(left)) > 0) return;
  }
}

void Stream::check_deadline() const {
  if (Clock::now() >= deadline) throw TimedOut{};
}

}  // namespace judged::http
