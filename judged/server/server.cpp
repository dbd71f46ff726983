#include "judged/server/server.hpp"

#include <malloc.h>
#include <poll.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <list>
#include <map>

#include "base/fields.hpp"
#include "base/log.hpp"
#include "judged/server/allowance.hpp"
#include "judged/server/listener.hpp"
#include "judged/service/exchange.hpp"

namespace judged {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Socket = asio::local::stream_protocol::socket;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;
using protocol::Refusal;

constexpr std::size_t handler_threads = 4;
constexpr auto progress_interval = 100ms;
// For the rest of a frame, once its header has come.
constexpr auto frame_patience = 30s;

// What one user can make the daemon hold.
struct Allowances {
  Allowance connections{protocol::max_connections_per_user};
  Allowance frame_bytes{protocol::max_frame_bytes_per_user};
};

std::string error_frame(const Refusal& refusal) {
  Json error{{"code", refusal.code()}, {"message", refusal.what()}};
  if (!refusal.reason().empty()) error["reason"] = refusal.reason();
  return protocol::encode({{{"error", std::move(error)}}, ""});
}

Refusal too_much_in_flight() {
  return {"busy",
          "judged is busy: this user has too many connections or large requests open. No attempt was used. "
          "Close some, and try again."};
}

// Its members are used on the I/O thread only.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Dispatch = std::function<void(std::shared_ptr<Connection>, std::string body, std::string attachment)>;

  Connection(Socket socket, Peer who, Allowances& allowances, Dispatch dispatch)
      : peer{who},
        frame_bytes_{allowances.frame_bytes},
        place_{allowances.connections.take(1)},
        socket_{std::move(socket)},
        timer_{socket_.get_executor()},
        dispatch_{std::move(dispatch)} {}

  // Thread-safe, as is hung_up().
  void post(std::function<void(Connection&)> action) {
    asio::post(socket_.get_executor(),
               [self = shared_from_this(), action = std::move(action)] { action(*self); });
  }

  bool hung_up() {
    pollfd state{socket_.native_handle(), 0};
    return ::poll(&state, 1, 0) > 0;
  }

  void read_request() {
    held_.reset();
    asio::async_read(socket_, asio::buffer(header_),
                     [self = shared_from_this()](ErrorCode error, std::size_t) {
                       if (!error) self->read_rest(protocol::decode_header(self->header_));
                     });
  }

  enum class Then { nothing, read_request };

  void send(std::string frame, Then then) {
    if (then == Then::read_request) timer_.cancel();
    if (then == Then::read_request) held_ = frame_bytes_.take(frame.size());
    outbox_.emplace_back(std::move(frame), then);
    if (outbox_.size() == 1) write_next();
  }

  bool may_hold_more() const { return !frame_bytes_.spent(); }
  bool sending() const { return !outbox_.empty(); }

  void after(Clock::duration delay, std::function<void()> action) {
    timer_.expires_after(delay);
    timer_.async_wait([self = shared_from_this(), action = std::move(action)](ErrorCode error) {
      if (!error) action();
    });
  }

  const Peer peer;
  std::any session;

 private:
  void read_rest(const protocol::Sizes& sizes) {
    try {
      protocol::check_request_sizes(sizes, peer.service);
      if (frame_bytes_.spent()) throw too_much_in_flight();
    } catch (const Refusal& refusal) {
      return send(error_frame(refusal), Then::nothing);
    }
    held_ = frame_bytes_.take(sizes.body + sizes.attachment);
    after(frame_patience, [this] { ::shutdown(socket_.native_handle(), SHUT_RDWR); });
    // Its pages are touched as the bytes arrive, so a header alone costs no memory.
    received_.reserve(sizes.body + sizes.attachment);
    asio::async_read(socket_, asio::dynamic_buffer(received_),
                     asio::transfer_exactly(sizes.body + sizes.attachment),
                     [self = shared_from_this(), sizes](ErrorCode error, std::size_t) {
                       self->timer_.cancel();
                       if (error) return;
                       std::string whole = std::exchange(self->received_, {});
                       std::string attachment = whole.substr(sizes.body);
                       self->dispatch_(self, std::move(whole.erase(sizes.body)), std::move(attachment));
                     });
  }

  void write_next() {
    asio::async_write(socket_, asio::buffer(outbox_.front().first),
                      [self = shared_from_this()](ErrorCode error, std::size_t) {
                        if (error) return;
                        if (self->outbox_.front().second == Then::read_request) self->read_request();
                        self->outbox_.pop_front();
                        if (self->sending()) self->write_next();
                      });
  }

  Allowance& frame_bytes_;
  Allowance::Share place_;
  Allowance::Share held_;  // for the request, and then for its reply
  Socket socket_;
  asio::steady_timer timer_;
  Dispatch dispatch_;
  protocol::Header header_{};
  std::string received_;
  std::deque<std::pair<std::string, Then>> outbox_;
};

class SocketResponder final : public Responder, public std::enable_shared_from_this<SocketResponder> {
 public:
  SocketResponder(std::shared_ptr<Connection> connection, asio::thread_pool& handlers)
      : connection_{std::move(connection)}, handlers_{handlers} {}

  void progress(std::size_t done, std::size_t total, const std::string& message) override {
    const std::lock_guard lock{mutex_};
    if (answered_ || Clock::now() < next_progress_ || done < least_done_) return;
    next_progress_ = done == 0 ? Clock::now() : Clock::now() + progress_interval;
    least_done_ = done + 1;
    const Json body{{"progress", {{"done", done}, {"total", total}, {"message", message}}}};
    connection_->post([frame = protocol::encode({body, ""})](Connection& connection) {
      if (!connection.sending()) connection.send(frame, Connection::Then::nothing);
    });
  }

  void event(std::size_t done, std::size_t total, Json event) override {
    const std::lock_guard lock{mutex_};
    if (answered_) return;
    const Json body{
        {"progress", {{"done", done}, {"total", total}, {"message", ""}, {"event", std::move(event)}}}};
    connection_->post([frame = protocol::encode({body, ""})](Connection& connection) {
      connection.send(frame, Connection::Then::nothing);
    });
  }

  void reply_as_text(std::string_view result, std::string_view attachment) override {
    finish(protocol::encode_text(std::string{R"({"result":)"}.append(result) + '}', attachment));
  }

  void refuse(const Refusal& refusal) override { finish(error_frame(refusal)); }

  void set_deadline(Micros after, std::function<void()> action) override {
    const std::lock_guard lock{mutex_};
    if (answered_) return;
    const auto fire = [self = shared_from_this(), action = std::move(action)] {
      asio::post(self->handlers_, [self, action] {
        try {
          if (!self->answered_) action();
        } catch (...) {
          self->refuse(refusal_for_current_exception());
        }
      });
    };
    connection_->post([after, fire](Connection& connection) { connection.after(after, fire); });
  }

  bool over() const override { return answered_ || connection_->hung_up(); }

 private:
  void finish(std::string frame) {
    const std::lock_guard lock{mutex_};
    if (answered_.exchange(true)) return;
    connection_->post([frame = std::move(frame)](Connection& connection) mutable {
      connection.send(std::move(frame), Connection::Then::read_request);
    });
  }

  std::shared_ptr<Connection> connection_;
  asio::thread_pool& handlers_;
  std::mutex mutex_;
  std::atomic<bool> answered_{};
  Clock::time_point next_progress_;
  std::size_t least_done_{};
};

// The threads that serve requests. An ordinary user has one at a time, so that its costly requests leave the
// others free.
class HandlerThreads {
 public:
  void post(const Peer& peer, std::function<void()> serve) {
    if (peer.service) return asio::post(pool, std::move(serve));
    const std::lock_guard lock{mutex_};
    asio::post(turns_.try_emplace(peer.uid, pool.get_executor()).first->second, std::move(serve));
  }

  asio::thread_pool pool{handler_threads};

 private:
  std::mutex mutex_;
  std::map<uid_t, asio::strand<asio::thread_pool::executor_type>> turns_;
};

void open_envelope(Json request, Exchange& exchange) {
  Fields fields{request};
  if (fields.integer("version", 0, INT32_MAX) != protocol::version) {
    fields.reject("version", "1, the version of the socket protocol that this judged speaks");
  }
  exchange.op = fields.required_text("op");
  for (const char* key : {"arguments", "caller"}) fields.section(key);  // refuses any other type, by name
  exchange.arguments = std::move(request["arguments"]);
  exchange.caller = std::move(request["caller"]);
}

}  // namespace

struct Server::Impl {
  void accept() {
    acceptor.async_accept([this](ErrorCode error, Socket socket) {
      if (!error) {
        welcome(std::move(socket));
        return accept();
      }
      log::error("accept: " + error.message());
      pause.expires_after(100ms);
      pause.async_wait([this](ErrorCode) { accept(); });
    });
  }

  void welcome(Socket socket) {
    const Credentials credentials = credentials_of(socket.native_handle(), config);
    Allowances& allowances = users[credentials.uid];
    const bool has_room = !allowances.connections.spent();
    const auto connection = std::make_shared<Connection>(
        std::move(socket), Peer{credentials.uid, credentials.admin, credentials.service}, allowances,
        std::bind_front(&Impl::dispatch, this));
    if (credentials.may_connect && has_room) return connection->read_request();
    const Refusal stranger{"forbidden", "This user may not use judged. Add it to the group in socket.group."};
    connection->send(error_frame(has_room ? stranger : too_much_in_flight()), Connection::Then::nothing);
  }

  void dispatch(std::shared_ptr<Connection> connection, std::string body, std::string attachment) {
    const Peer peer = connection->peer;
    auto serve = [this, connection = std::move(connection), body = std::move(body),
                  attachment = std::move(attachment)]() mutable {
      Exchange exchange{.peer = connection->peer,
                        .attachment = std::move(attachment),
                        .responder = std::make_shared<SocketResponder>(connection, handlers.pool),
                        .session = &connection->session};
      try {
        // Small requests that were let in together can each have a large reply.
        if (!connection->may_hold_more()) throw too_much_in_flight();
        Json request = parse_json(std::exchange(body, {}), max_request_values);
        open_envelope(std::move(request), exchange);
        if (takes_long(exchange)) return handle_aside(std::move(exchange));
        handler(exchange);
      } catch (...) {
        exchange.responder->refuse(refusal_for_current_exception());
      }
    };
    handlers.post(peer, std::move(serve));
  }

  void handle_aside(Exchange exchange) {
    const Peer peer = exchange.peer;
    slow_handlers.post(peer, [this, exchange = std::move(exchange)]() mutable {
      try {
        handler(exchange);
      } catch (...) {
        exchange.responder->refuse(refusal_for_current_exception());
      }
      ::malloc_trim(0);  // or this thread's heap would keep all that a large listing took
    });
  }

  void await_signal(asio::signal_set& set, const std::function<void()>& action) {
    set.async_wait([this, &set, action](ErrorCode error, int) {
      if (error) return;
      action();
      await_signal(set, action);
    });
  }

  void repeat(asio::steady_timer& timer, Micros interval, const std::function<void()>& action) {
    timer.expires_after(interval);
    timer.async_wait([this, &timer, interval, action](ErrorCode error) {
      if (error) return;
      action();
      repeat(timer, interval, action);
    });
  }

  SocketConfig config;
  Handler handler{};
  TakesLong takes_long{};
  std::map<uid_t, Allowances> users{};
  asio::io_context io{1};
  asio::local::stream_protocol::acceptor acceptor{io};
  asio::steady_timer pause{io};
  std::list<asio::signal_set> signals{};
  std::list<asio::steady_timer> timers{};
  std::list<asio::posix::stream_descriptor> watched{};
  HandlerThreads handlers{};
  HandlerThreads slow_handlers{};
};

Server::Server(SocketConfig config) : impl_{new Impl{std::move(config)}} {}

Server::~Server() = default;

void Server::on_signal(int signal, const std::function<void()>& action) {
  impl_->await_signal(impl_->signals.emplace_back(impl_->io, signal), action);
}

void Server::on_readable(int fd, std::function<void()> action) {
  // Watched, never read: the copy must not turn its original non-blocking, as Asio's own waits would.
  Fd poller{::epoll_create1(EPOLL_CLOEXEC)};
  epoll_event event{.events = EPOLLIN};
  if (!poller || ::epoll_ctl(poller.get(), EPOLL_CTL_ADD, fd, &event) != 0)
    throw std::runtime_error{"cannot watch a descriptor"};
  impl_->watched.emplace_back(impl_->io, poller.release())
      .async_wait(asio::posix::descriptor_base::wait_read, [action = std::move(action)](ErrorCode error) {
        if (!error) action();
      });
}

void Server::every(Micros interval, const std::function<void()>& action) {
  impl_->repeat(impl_->timers.emplace_back(impl_->io), interval, action);
}

void Server::run(Fd listener, Handler handler, TakesLong takes_long) {
  impl_->takes_long = std::move(takes_long);
  impl_->handler = std::move(handler);
  impl_->acceptor.assign(asio::local::stream_protocol{}, listener.release());
  impl_->accept();
  impl_->io.run();
  impl_->acceptor.close();
  for (HandlerThreads* threads : {&impl_->handlers, &impl_->slow_handlers}) {
    threads->pool.stop();
    threads->pool.join();
  }
}

void Server::stop() { impl_->io.stop(); }

}  // namespace judged
