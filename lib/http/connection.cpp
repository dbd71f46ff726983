// HTTP/1.1 on one of the server's connections.
#include "http/connection.hpp"

#include <netinet/tcp.h>
#include <poll.h>

#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <mutex>

#include "http/wire.hpp"

namespace judged::http {
namespace {

constexpr std::uint32_t max_head_bytes = 16U << 10U;
constexpr std::size_t bytes_per_patience = 64U << 10U;
// Small bodies have a reserve beyond the budget, so that large ones cannot crowd them out.
constexpr std::size_t small_body_bytes = 256U << 10U;
constexpr std::size_t small_body_reserve = 1024 * small_body_bytes;

Rejection malformed_request(const ErrorCode& error) {
  return {400, "The request is not valid HTTP: " + error.message() + "."};
}

Rejection too_large(std::size_t max_bytes) {
  return {413,
          "The body is over the limit of " + std::to_string(max_bytes >> 20U) + " MiB. Send a smaller one."};
}

// The way from other threads to a sleeping handler.
struct WakeLine {
  std::mutex mutex;
  asio::steady_timer* alarm{};  // null once the exchange has ended
  bool rung{};                  // the loop's own
};

class WireExchange final : public Exchange {
 public:
  WireExchange(Connection& connection, Stream& stream, boost::beast::flat_buffer& buffer, ServerState& server)
      : connection_{connection}, stream_{stream}, buffer_{buffer}, server_{server} {
    parser_.header_limit(max_head_bytes);
    parser_.body_limit(UINT64_MAX);  // until read_body knows better
  }

  ~WireExchange() override {
    server_.held_body_bytes -= held_;
    if (!wake_line_) return;
    const std::lock_guard lock{wake_line_->mutex};
    wake_line_->alarm = nullptr;
  }

  // Returns whether another request may follow.
  Task<bool> serve() {
    Response response;
    try {
      const bool came = co_await read_head();
      if (!came) co_return false;
      response = co_await server_.service.handle(*this);
      hold_reply(response.body.size());
    } catch (const NetworkError&) {
      throw;
    } catch (const Rejection& rejection) {
      response = refusal(rejection);
    } catch (const std::exception& fault) {
      response = refusal({500, fault.what()});
    }
    if (streaming_) {
      co_await stream(response.body);
      if (speaks_1_1_ && !wants_only_head()) co_await send("0\r\n\r\n");
    } else {
      const std::string head = head_of(response);
      co_await send(head, wants_only_head() ? std::string_view{} : response.body);
    }
    co_return keep_alive_;
  }

  Task<std::string> read_body(std::size_t max_bytes) override {
    if (parser_.content_length().value_or(0) > max_bytes) throw too_large(max_bytes);
    parser_.body_limit(max_bytes);
    if (!parser_.is_done() && boost::beast::iequals(parser_.get()[beast::field::expect], "100-continue"))
      co_await send("HTTP/1.1 100 Continue\r\n\r\n");
    await_client();
    try {
      for (std::size_t earlier_size = 0; !parser_.is_done();) {
        const ErrorCode error = co_await parse_some(stream_, buffer_, parser_);
        if (error == beast::error::body_limit) throw too_large(max_bytes);
        if (error) throw malformed_request(error);
        const std::size_t size = parser_.get().body().size();
        if (size / bytes_per_patience > std::exchange(earlier_size, size) / bytes_per_patience)
          await_client();
        if (size > held_) hold(size);
      }
    } catch (const NetworkError&) {
      if (Clock::now() < connection_.deadline) throw;
      throw Rejection{408, "The body came too slowly."};
    }
    connection_.stop_waiting();
    buffer_.shrink_to_fit();
    co_return std::move(parser_.get().body());
  }

  Task<> await_room_for_body(std::size_t max_bytes, Clock::duration at_most) override {
    const std::size_t length = parser_.content_length().value_or(0);
    if (length > max_bytes) co_return;
    for (const auto deadline = Clock::now() + at_most; !has_room(length, length);) {
      if (Clock::now() >= deadline) co_return;
      co_await sleep(std::chrono::milliseconds{50});
    }
    hold(length);
  }

  Task<> begin_stream(const Response& head) override {
    streaming_ = true;
    const std::string text = head_of(head);
    co_await send(text);
  }

  Task<> stream(std::string_view part) override {
    if (wants_only_head()) co_return;
    for (; !part.empty(); part.remove_prefix(std::min(part.size(), bytes_per_patience))) {
      const std::string_view piece = part.substr(0, bytes_per_patience);
      const std::string framed = speaks_1_1_
                                     ? boost::beast::buffers_to_string(beast::make_chunk(asio::buffer(piece)))
                                     : std::string{piece};
      co_await send(framed);
    }
  }

  bool is_streaming() const override { return streaming_; }

  bool client_left() override {
    pollfd state{connection_.socket.native_handle(), POLLRDHUP};
    return connection_.closed || ::poll(&state, 1, 0) > 0;
  }

  Task<> sleep(Clock::duration at_most) override {
    if (!connection_.closed && !(wake_line_ && wake_line_->rung)) {
      ErrorCode cancelled;
      connection_.alarm.expires_after(at_most);
      co_await connection_.alarm.async_wait(noting(cancelled));
    }
    if (wake_line_) wake_line_->rung = false;
    require_open();
  }

  std::function<void()> waker() override {
    if (!wake_line_) (wake_line_ = std::make_shared<WakeLine>())->alarm = &connection_.alarm;
    return [line = wake_line_] {
      const std::lock_guard lock{line->mutex};
      if (line->alarm == nullptr) return;
      asio::post(line->alarm->get_executor(), [line] {
        line->rung = true;
        if (line->alarm != nullptr) line->alarm->cancel();
      });
    };
  }

 private:
  Task<> run_in(BlockingPool& pool, const std::function<void()>& work) override {
    std::exception_ptr failure;
    asio::steady_timer done{connection_.alarm.get_executor(), Connection::never};
    // The loop is busy with this handler until it waits, so the cancelling cannot come first.
    pool.post([&, loop = asio::prefer(done.get_executor(), asio::execution::outstanding_work.tracked)] {
      try {
        require_open();
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      asio::post(loop, [&done] { done.cancel(); });
    });
    ErrorCode cancelled;
    co_await done.async_wait(noting(cancelled));
    if (failure) std::rethrow_exception(failure);
  }

  // False if the client has closed the connection.
  Task<bool> read_head() {
    while (!parser_.is_header_done()) {
      const ErrorCode error = co_await parse_some(stream_, buffer_, parser_);
      if (error == beast::error::end_of_stream || error == beast::error::partial_message) co_return false;
      if (error == beast::error::header_limit)
        throw Rejection{431, "The headers are over the limit of 16 KiB."};
      if (error) throw malformed_request(error);
    }
    connection_.stop_waiting();
    const auto& head = parser_.get();
    speaks_1_1_ = head.version() >= 11;
    keep_alive_ = speaks_1_1_ && head.keep_alive();
    request = {std::string{head.method_string()}, std::string{head.target()}, headers_of(head)};
    co_return true;
  }

  bool has_room(std::size_t body_bytes, std::size_t further_bytes) const {
    const std::size_t reserve = body_bytes > small_body_bytes ? 0 : small_body_reserve;
    return server_.held_body_bytes + further_bytes <= server_.options.max_held_body_bytes + reserve;
  }

  void hold(std::size_t body_bytes) {
    if (!has_room(body_bytes, body_bytes - held_))
      throw Rejection{
          503, "Too many large requests are arriving at once. Try again.", {{"Retry-After", "5"}}};
    server_.held_body_bytes += body_bytes - std::exchange(held_, body_bytes);
  }

  // Only a GET is refused: it can be sent again, and the work of another method would be lost. The last reply
  // that is let in may pass the budget, so that none is too large ever to be fetched.
  void hold_reply(std::size_t bytes) {
    const bool may_refuse = bytes > small_body_bytes && request.method == "GET" && !streaming_;
    if (may_refuse && server_.held_body_bytes > server_.options.max_held_body_bytes)
      throw Rejection{
          503, "Too many large bodies are on their way at once. Try again.", {{"Retry-After", "5"}}};
    held_ += bytes;
    server_.held_body_bytes += bytes;
  }

  Response refusal(const Rejection& rejection) const {
    if (streaming_) throw NetworkError{rejection.what()};
    Response response{rejection.status, rejection.headers, server_.service.explain(*this, rejection)};
    if (!response.body.empty()) response.headers["Content-Type"] = "application/json";
    return response;
  }

  std::string head_of(const Response& response) {
    beast::response<beast::string_body> message;
    message.result(static_cast<unsigned>(response.status));
    keep_alive_ = keep_alive_ && parser_.is_done();
    message.keep_alive(keep_alive_);
    if (streaming_) message.chunked(speaks_1_1_);
    if (!streaming_ && message.result() != beast::status::no_content)
      message.content_length(response.body.size());
    for (const auto& [name, value] : response.headers) reply_headers[name] = value;
    return head_text(message, reply_headers);
  }

  Task<> send(std::string_view first, std::string_view second = "") {
    while (!first.empty() || !second.empty()) {
      const std::string_view of_first = first.substr(0, bytes_per_patience);
      const std::string_view of_second = second.substr(0, bytes_per_patience - of_first.size());
      await_client();
      co_await stream_.write(of_first, of_second);
      first.remove_prefix(of_first.size());
      second.remove_prefix(of_second.size());
    }
    connection_.stop_waiting();
  }

  void await_client() { connection_.await_client(server_.options.patience); }

  void require_open() const {
    if (connection_.closed) throw NetworkError{"the server has hung up"};
  }

  bool wants_only_head() const { return request.method == "HEAD"; }

  Connection& connection_;
  Stream& stream_;
  boost::beast::flat_buffer& buffer_;
  ServerState& server_;
  beast::request_parser<beast::string_body> parser_;
  std::shared_ptr<WakeLine> wake_line_;
  std::size_t held_{};
  bool speaks_1_1_{};
  bool keep_alive_{};
  bool streaming_{};
};

// Closing with input unread would reset the connection, and the client might never see its answer.
Task<> discard_unread_input(Connection& connection, Stream& plain, boost::beast::flat_buffer& buffer) {
  connection.socket.shutdown(Tcp::socket::shutdown_send);
  connection.await_client(std::chrono::seconds{5});
  for (std::size_t count = 1; count > 0 && Clock::now() < connection.deadline;)
    count = co_await plain.read(buffer.prepare(read_buffer_bytes));
}

}  // namespace

std::string reason_phrase(int status) {
  return std::string{beast::obsolete_reason(beast::int_to_status(static_cast<unsigned>(status)))};
}

Task<> converse(Connection& connection, ServerState& server) {
  const ServerOptions& options = server.options;
  connection.await_client(options.patience);
  connection.socket.set_option(Tcp::no_delay{true});
  // Otherwise the kernel queues megabytes, and a client that reads slowly seems not to read at all.
  const int max_unsent_bytes = 2 * bytes_per_patience;
  ::setsockopt(connection.socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &max_unsent_bytes,
               sizeof(int));
  const Address peer = Address::parse(connection.socket.remote_endpoint().address().to_string()).value();
  Stream plain{connection.socket};
  std::unique_ptr<Stream> secure;
  if (options.secure) secure = co_await options.secure(plain);
  Stream& stream = secure ? *secure : plain;
  boost::beast::flat_buffer buffer;
  for (;;) {
    {
      WireExchange exchange{connection, stream, buffer, server};
      exchange.peer = peer;
      const bool goes_on = co_await exchange.serve();
      if (!goes_on) break;
    }
    connection.await_client(options.max_idle);
    if (buffer.size() == 0) {
      const std::size_t count = co_await stream.read(buffer.prepare(head_read_bytes));
      if (count == 0) co_return;
      buffer.commit(count);
    }
    connection.await_client(options.patience);
  }
  co_await discard_unread_input(connection, plain, buffer);
}

}  // namespace judged::http
