// The event loop: it accepts connections, and ends those that keep it waiting.
#include "http/server.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>
#include <thread>

#include "http/connection.hpp"

namespace judged::http {
namespace {

using namespace std::chrono_literals;

// Raises the limit on descriptors, and leaves a quarter of them to the rest of the program.
std::size_t room_for_connections() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return descriptors.rlim_cur / 4 * 3;
}

Tcp::acceptor listen_on(asio::io_context& loop, const Endpoint& endpoint) try {
  constexpr int backlog = 65'535;  // the kernel lowers it to net.core.somaxconn
  Tcp::acceptor listener{loop, {asio::ip::make_address(endpoint.address.text()), endpoint.port}};
  listener.listen(backlog);
  listener.non_blocking(true);
  return listener;
} catch (const boost::system::system_error& fault) {
  throw std::runtime_error{"listen on " + endpoint.text() + ": " + fault.code().message()};
}

}  // namespace

struct BlockingPool::Impl : asio::thread_pool {
  using thread_pool::thread_pool;
};

BlockingPool::BlockingPool(std::size_t threads) : impl_{std::make_unique<Impl>(threads)} {}

BlockingPool::~BlockingPool() { impl_->join(); }

void BlockingPool::post(std::function<void()> work) { asio::post(*impl_, std::move(work)); }

struct Server::Impl {
  Impl(const Endpoint& wanted, Service service, ServerOptions options)
      : state{std::move(service), std::move(options)},
        max_connections{std::min(state.options.max_connections, room_for_connections())},
        listener{listen_on(loop, wanted)},
        endpoint{wanted.address, listener.local_endpoint().port()} {
    // A server that no longer accepts must not look alive.
    const std::function<void(std::exception_ptr)> end_program = [](const std::exception_ptr& fault) {
      if (fault) std::rethrow_exception(fault);
    };
    asio::co_spawn(loop, accept_all(), end_program);
    asio::co_spawn(loop, cancel_the_late(), end_program);
    thread = std::jthread{[this] { loop.run(); }};
  }

  ~Impl() {
    asio::post(loop, [this] {
      listener.close();
      sweep.cancel();
      for (Connection& connection : connections) connection.hang_up();
    });
  }

  // Takes all who wait in one go, so that a busy loop cannot let the backlog overflow.
  Task<> accept_all() {
    asio::steady_timer pause{loop};
    Tcp::socket newcomer{loop};
    while (listener.is_open()) {
      ErrorCode error;
      if (!newcomer.is_open()) listener.accept(newcomer, error);
      if (error == asio::error::would_block) {
        co_await listener.async_wait(Tcp::acceptor::wait_read, noting(error));
      } else if (!error && make_room()) {
        welcome(std::exchange(newcomer, Tcp::socket{loop}));
      } else {
        pause.expires_after(10ms);
        co_await pause.async_wait(noting(error));
      }
    }
  }

  void welcome(Tcp::socket socket) {
    const auto connection = connections.emplace(connections.end(), std::move(socket));
    // After a failure nobody is left to tell.
    const std::function<void(std::exception_ptr)> forget = [this, connection](const std::exception_ptr&) {
      connections.erase(connection);
    };
    asio::co_spawn(loop, converse(*connection, state), forget);
  }

  // One that has only just begun to wait is spared, so a crowd of prompt callers is served in turn.
  bool make_room() {
    if (connections.size() < max_connections) return true;
    const auto since = [](const Connection& one) {
      return one.closed ? Connection::never : one.waiting_since;
    };
    Connection& slowest = *std::ranges::min_element(connections, {}, since);
    if (since(slowest) > Clock::now() - tick()) return false;
    slowest.hang_up();
    return true;
  }

  // One sweep is cheaper than a timer for each read and write.
  Task<> cancel_the_late() {
    while (listener.is_open()) {
      ErrorCode ignored;
      sweep.expires_after(tick());
      co_await sweep.async_wait(noting(ignored));
      const Clock::time_point now = Clock::now();
      for (Connection& connection : connections) {
        if (connection.deadline <= now) connection.socket.cancel(ignored);
      }
    }
  }

  Clock::duration tick() const { return state.options.patience / 20; }

  ServerState state;
  std::size_t max_connections;
  asio::io_context loop{1};
  Tcp::acceptor listener;
  Endpoint endpoint;
  asio::steady_timer sweep{loop};
  std::list<Connection> connections;
  std::jthread thread;
};

Server::Server(const Endpoint& endpoint, Service service, ServerOptions options)
    : impl_{std::make_unique<Impl>(endpoint, std::move(service), std::move(options))} {}

Server::~Server() = default;

Endpoint Server::endpoint() const { return impl_->endpoint; }

}  // namespace judged::http
