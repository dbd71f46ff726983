#include "http/client.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

#include "http/tls.hpp"
#include "http/wire.hpp"

namespace judged::http {

// One outgoing connection. It has a loop of its own, which runs while its caller waits.
class Dialler {
 public:
  explicit Dialler(const std::stop_token& stop = {})
      : stop_{stop}, give_up_{stop, [this] { loop_.stop(); }} {}

  // Each address gets its share of the time, so that a dead one does not hide the next.
  void connect(const Url& url, std::span<const Address> addresses, Clock::time_point deadline) {
    for (;; addresses = addresses.subspan(1)) {
      try {
        const Tcp::endpoint peer{asio::ip::make_address(addresses.front().text()), url.port};
        run(open(peer), Clock::now() + (deadline - Clock::now()) / std::ssize(addresses));
        break;
      } catch (const NetworkError&) {
        if (addresses.size() == 1) throw;
      }
    }
    if (url.secure) run(store(tls_to(url.host, plain_), secure_), deadline);
  }

  Stream& stream() { return secure_ ? *secure_ : plain_; }

  void run(Task<> task, Clock::time_point deadline) {
    std::optional<std::exception_ptr> ending;
    const std::function<void(std::exception_ptr)> note = [&](const std::exception_ptr& fault) {
      ending = fault;
    };
    asio::co_spawn(loop_, std::move(task), note);
    loop_.restart();
    if (!stop_.stop_requested()) loop_.run_until(deadline);
    if (ending && *ending) std::rethrow_exception(*ending);
    if (ending) return;
    for (ErrorCode ignored; !ending; loop_.run_one()) {
      socket_.close(ignored);
      loop_.restart();
    }
    if (stop_.stop_requested()) throw NetworkError{"the call was given up"};
    throw TimedOut{};
  }

  template <class Value>
  static Task<> store(Task<Value> task, Value& into) {
    into = co_await std::move(task);
  }

 private:
  Task<> open(Tcp::endpoint peer) {
    ErrorCode error;
    socket_.close(error);
    if (stop_.stop_requested()) co_return;
    co_await socket_.async_connect(peer, noting(error));
    if (!error) socket_.set_option(Tcp::no_delay{true}, error);
    if (error) throw NetworkError{error.message()};
  }

  asio::io_context loop_{1};
  Tcp::socket socket_{loop_};
  Stream plain_{socket_};
  std::unique_ptr<Stream> secure_;
  std::stop_token stop_;
  std::stop_callback<std::function<void()>> give_up_;
};

namespace {

std::vector<Address> addresses_of(const std::string& host, const Resolver& resolve) {
  std::vector<Address> addresses = evident_addresses(host);
  if (addresses.empty()) addresses = resolve(host);
  if (addresses.empty()) throw NetworkError{"its name has no address"};
  return addresses;
}

std::string request_head(const Post& post) {
  beast::request<beast::string_body> request;
  request.method_string(post.method);
  request.target(post.url.path + post.url.query);
  request.keep_alive(false);
  if (post.method != "GET") request.content_length(post.body.size());
  Headers headers = post.headers;
  headers.insert({{"Host", post.url.authority},
                  {"Content-Type", "application/json"},
                  {"User-Agent", "judged/" JUDGED_VERSION}});
  return head_text(request, headers);
}

// With a limit of 0 the body is left unread.
Task<Response> read_reply(Stream& stream, std::size_t max_bytes) {
  boost::beast::flat_buffer buffer;
  for (;;) {
    beast::response_parser<beast::string_body> parser;
    parser.header_limit(read_buffer_bytes / 2);
    parser.body_limit(max_bytes > 0 ? max_bytes : UINT64_MAX);
    while (max_bytes > 0 ? !parser.is_done() : !parser.is_header_done()) {
      const ErrorCode error = co_await parse_some(stream, buffer, parser);
      if (error == beast::error::body_limit)
        throw NetworkError{"its reply is over the limit of " + std::to_string(max_bytes) + " bytes"};
      if (error) throw NetworkError{"no valid reply: " + error.message()};
    }
    auto& reply = parser.get();
    const auto status = static_cast<int>(reply.result_int());
    if (status >= 200) co_return Response{status, headers_of(reply), std::move(reply.body())};
  }
}

}  // namespace

std::vector<Address> resolve_by_system(const std::string& name) {
  asio::io_context unused;
  ErrorCode error;
  std::vector<Address> addresses;
  for (const auto& found : Tcp::resolver{unused}.resolve(name, "0", Tcp::resolver::numeric_service, error))
    addresses.push_back(Address::parse(found.endpoint().address().to_string()).value());
  if (error) throw NetworkError{error.message()};
  return addresses;
}

Response send(const Post& post, const Resolver& resolve) {
  const Clock::time_point deadline = Clock::now() + post.timeout;
  std::vector<Address> addresses = addresses_of(post.url.host, resolve);
  if (post.guard != nullptr) addresses = post.guard->permitted(post.url, std::move(addresses));
  Dialler dialler{post.stop};
  dialler.connect(post.url, addresses, deadline);
  dialler.run(dialler.stream().write(request_head(post), post.body), deadline);
  Response reply;
  dialler.run(Dialler::store(read_reply(dialler.stream(), post.max_reply_bytes), reply), deadline);
  return reply;
}

ByteConnection::ByteConnection(const Url& peer, std::chrono::milliseconds patience) try
    : patience_{patience}, dialler_{std::make_unique<Dialler>()} {
  dialler_->connect(peer, addresses_of(peer.host, resolve_by_system), Clock::now() + patience_);
} catch (const boost::system::system_error& fault) {
  throw NetworkError{fault.code().message()};  // no descriptors are left for its loop
}

ByteConnection::ByteConnection(ByteConnection&&) noexcept = default;
ByteConnection::~ByteConnection() = default;

std::size_t ByteConnection::read(std::span<char> buffer) {
  std::size_t count = 0;
  dialler_->run(Dialler::store(dialler_->stream().read(asio::buffer(buffer.data(), buffer.size())), count),
                Clock::now() + patience_);
  return count;
}

void ByteConnection::write(std::string_view bytes) {
  dialler_->run(dialler_->stream().write(bytes), Clock::now() + patience_);
}

}  // namespace judged::http
