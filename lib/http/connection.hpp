#pragma once

#include <atomic>
#include <boost/asio/steady_timer.hpp>

#include "http/server.hpp"
#include "http/stream.hpp"

// For the server alone.
namespace judged::http {

// What the connections of one server share.
struct ServerState {
  Service service;
  ServerOptions options;
  std::size_t held_body_bytes{};
};

// One client, as the server sees it.
struct Connection {
  static constexpr Clock::time_point never = Clock::time_point::max();

  explicit Connection(Tcp::socket accepted) : socket{std::move(accepted)}, alarm{socket.get_executor()} {}

  // From now on the server waits for the client, and may cancel that or displace it.
  void await_client(Clock::duration patience) {
    waiting_since = Clock::now();
    deadline = waiting_since + patience;
  }
  void stop_waiting() { waiting_since = deadline = never; }

  void hang_up() {
    ErrorCode ignored;
    closed = true;
    stop_waiting();
    socket.close(ignored);
    alarm.cancel();
  }

  Tcp::socket socket;
  asio::steady_timer alarm;  // for Exchange::sleep
  Clock::time_point waiting_since = never;
  Clock::time_point deadline = never;
  std::atomic<bool> closed{};
};

// Answers its requests until it ends. Throws NetworkError.
Task<> converse(Connection& connection, ServerState& server);

}  // namespace judged::http
