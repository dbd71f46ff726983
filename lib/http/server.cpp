#include "http/server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <list>

#include "base/file.hpp"
#include "base/thread_group.hpp"
#include "http/wire.hpp"

namespace judged::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t bytes_per_patience = 64U << 10U;
// So that large bodies cannot crowd out ordinary ones.
constexpr std::size_t always_admitted_bytes = 256U << 10U;
constexpr Clock::time_point not_waiting = Clock::time_point::max();

struct Connection {
  Fd socket;
  Address peer;
  std::atomic<Clock::time_point> waiting_since{Clock::now()};  // for its client
  bool displaced{};
};

class WireExchange final : public Exchange {
 public:
  WireExchange(Connection& connection, Stream& stream, ServerWire& wire, const ServerOptions& options,
               std::atomic<std::size_t>& all_held)
      : connection_{connection}, stream_{stream}, wire_{wire}, options_{options}, all_held_{all_held} {
    peer = connection.peer;
  }
  ~WireExchange() override { all_held_ -= held_; }

  // Returns whether a request came.
  bool serve(const Service& service) {
    try {
      await_client();
      auto head = wire_.read_head();
      if (!head) return false;
      connection_.waiting_since = not_waiting;
      request = std::move(*head);
      service.handle(*this);
      if (streaming_) stream("");
    } catch (const NetworkError&) {
      throw;
    } catch (const Rejection& rejection) {
      reject(service, rejection);
    } catch (const std::exception& fault) {
      reject(service, {500, fault.what()});
    }
    return true;
  }

  std::string read_body(std::size_t max_bytes) override try {
    await_client();
    std::string body = wire_.read_body(max_bytes, [this](std::size_t size) {
      if (size / bytes_per_patience > held_ / bytes_per_patience) await_client();
      const std::size_t all = all_held_ += size - std::exchange(held_, size);
      if (size > always_admitted_bytes && all > options_.max_held_body_bytes)
        throw Rejection{
            503, "Too many large requests are arriving at once. Try again.", {{"Retry-After", "5"}}};
    });
    connection_.waiting_since = not_waiting;
    return body;
  } catch (const TimedOut&) {
    throw Rejection{408, "The body came too slowly."};
  }

  void respond(Response response) override {
    response.headers.insert(reply_headers.begin(), reply_headers.end());
    await_client(response.body.size());
    wire_.write(std::move(response));
  }

  void begin_stream(const Response& head) override {
    Response whole = head;
    whole.headers.insert(reply_headers.begin(), reply_headers.end());
    streaming_ = true;
    stream_.deadline = Clock::now() + options_.patience;
    wire_.write_head(whole);
  }

  void stream(std::string_view part) override {
    stream_.deadline = Clock::now() + options_.patience;
    wire_.write_part(part);
  }

  bool client_left() const override {
    pollfd state{connection_.socket.get(), POLLRDHUP};
    return ::poll(&state, 1, 0) > 0;
  }

 private:
  void await_client(std::size_t bytes = 0) {
    connection_.waiting_since = Clock::now();
    stream_.deadline = Clock::now() + options_.patience * static_cast<long>(1 + bytes / bytes_per_patience);
  }

  void reject(const Service& service, const Rejection& rejection) {
    if (streaming_) throw NetworkError{rejection.what()};
    Response response{rejection.status, rejection.headers, service.explain(*this, rejection)};
    response.headers["Content-Type"] = "application/json";
    respond(std::move(response));
  }

  Connection& connection_;
  Stream& stream_;
  ServerWire& wire_;
  const ServerOptions& options_;
  std::atomic<std::size_t>& all_held_;
  std::size_t held_{};
  bool streaming_{};
};

// Closing with input unread would reset the connection, and the client might never see its answer.
void discard_unread_input(int socket) {
  ::shutdown(socket, SHUT_WR);
  Stream raw{socket};
  raw.deadline = Clock::now() + 5s;
  std::array<char, bytes_per_patience> ignored;
  while (raw.read(ignored) > 0) {
  }
}

void switch_on(int socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket, level, option, &on, sizeof on);
}

Fd listen_on(Endpoint& endpoint) {
  sockaddr_storage address = endpoint.address.with_port(endpoint.port);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  Fd socket{::socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  switch_on(socket.get(), SOL_SOCKET, SO_REUSEADDR);
  if (!socket || ::bind(socket.get(), generic, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), generic, &size) != 0)
    throw_errno("listen on " + endpoint.text());
  endpoint.port = ntohs(reinterpret_cast<const sockaddr_in*>(generic)->sin_port);  // as in sockaddr_in6
  return socket;
}

void allow_most_descriptors() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

}  // namespace

struct Server::Impl {
  void accept_until(const std::stop_token& stop) {
    const std::stop_callback wake{stop, [this] { ::shutdown(listener.get(), SHUT_RDWR); }};
    while (!stop.stop_requested()) {
      sockaddr_storage address{};
      auto* generic = reinterpret_cast<sockaddr*>(&address);
      socklen_t size = sizeof address;
      Fd socket{::accept4(listener.get(), generic, &size, SOCK_CLOEXEC | SOCK_NONBLOCK)};
      if (socket) {
        welcome(std::move(socket), Address::of(*generic));
      } else {
        std::this_thread::sleep_for(10ms);  // descriptors may have run out
      }
    }
    const std::lock_guard lock{mutex};
    for (const Connection& connection : connections) ::shutdown(connection.socket.get(), SHUT_RDWR);
  }

  void welcome(Fd socket, const Address& peer) {
    switch_on(socket.get(), IPPROTO_TCP, TCP_NODELAY);
    const std::lock_guard lock{mutex};
    if (connections.size() >= options.max_connections && !displace_slowest()) return;
    const auto connection = connections.emplace(connections.end());
    connection->socket = std::move(socket);
    connection->peer = peer;
    try {
      threads.start([this, connection] {
        converse(*connection);
        const std::lock_guard ending{mutex};
        connections.erase(connection);
      });
    } catch (const std::system_error&) {
      connections.erase(connection);
    }
  }

  bool displace_slowest() {
    const auto since = [](const Connection& one) {
      return one.displaced ? not_waiting : one.waiting_since.load();
    };
    Connection& slowest = *std::ranges::min_element(connections, {}, since);
    if (since(slowest) == not_waiting) return false;
    slowest.displaced = true;
    ::shutdown(slowest.socket.get(), SHUT_RDWR);
    return true;
  }

  void converse(Connection& connection) {
    const int socket = connection.socket.get();
    try {
      const auto stream = options.secure ? options.secure(socket) : std::make_unique<Stream>(socket);
      ServerWire wire{*stream};
      do {
        if (!WireExchange{connection, *stream, wire, options, held_body_bytes}.serve(service)) return;
      } while (wire.reusable());
      discard_unread_input(socket);
    } catch (const std::exception&) {
      return;  // nobody is left to tell
    }
  }

  Endpoint endpoint;
  Service service;
  ServerOptions options;
  Fd listener = listen_on(endpoint);
  std::atomic<std::size_t> held_body_bytes{};
  std::mutex mutex{};
  std::list<Connection> connections{};
  ThreadGroup threads{};
  std::jthread acceptor{[this](const std::stop_token& stop) { accept_until(stop); }};
};

Server::Server(const Endpoint& endpoint, Service service, ServerOptions options)
    : impl_{new Impl{endpoint, std::move(service), std::move(options)}} {
  allow_most_descriptors();
}

Server::~Server() = default;

Endpoint Server::endpoint() const { return impl_->endpoint; }

}  // namespace judged::http
