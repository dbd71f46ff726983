// Whatever the guard does, these tests can reach loopback only: other ranges are checked without a socket.
#include <atomic>
#include <thread>

#include "base/base64.hpp"
#include "http/client.hpp"
#include "http/server.hpp"
#include "tests/unit/catch.hpp"

using namespace judged::http;
using namespace std::chrono_literals;

namespace {

Address address_of(const std::string& text) { return Address::parse(text).value_or(Address{}); }

std::string plain_message(const Exchange&, const Rejection& rejection) { return rejection.what(); }

struct EchoServer {
  explicit EchoServer(const std::string& where, ServerOptions options = {})
      : server{Endpoint::parse(where),
               {std::bind_front(&EchoServer::echo, this), plain_message},
               std::move(options)} {}

  Task<Response> echo(Exchange& exchange) {
    ++requests;
    const std::string body = co_await exchange.read_body(1U << 20U);
    co_return Response{200, {}, exchange.request.header("host") + " " + body};
  }

  std::string port() const { return std::to_string(server.endpoint().port); }
  Post post(const std::string& host, const AddressGuard* guard, std::string_view body = "hello") const {
    return {.url = Url::parse("http://" + host + ":" + port()),
            .body = body,
            .timeout = 60s,
            .max_reply_bytes = 2U << 20U,
            .guard = guard};
  }

  std::atomic<int> requests{};
  Server server;
};

Resolver resolving_to(const std::string& addresses) {
  return [addresses](const std::string&) {
    std::vector<Address> found;
    for (const std::string& text : judged::split(addresses)) found.push_back(address_of(text));
    return found;
  };
}

ByteConnection connection_that_sent(const Server& server, std::string_view start) {
  ByteConnection connection{{.host = "127.0.0.1", .port = server.endpoint().port}, 60s};
  connection.write(start);
  return connection;
}

std::string read_to_end(ByteConnection& connection) {
  std::string all;
  std::array<char, 4096> buffer{};
  while (const std::size_t count = connection.read(buffer)) all.append(buffer.data(), count);
  return all;
}

// Sends `start` and nothing more, and returns all that comes back.
std::string answer_to_stalled(const Server& server, std::string_view start) {
  ByteConnection connection = connection_that_sent(server, start);
  return read_to_end(connection);
}

// Each request sleeps until the test wakes it.
struct WaitingRoom {
  explicit WaitingRoom(ServerOptions options)
      : server{Endpoint::parse("0"),
               {std::bind_front(&WaitingRoom::wait, this), plain_message},
               std::move(options)} {}

  Task<Response> wait(Exchange& exchange) {
    wakers.at(static_cast<std::size_t>(arrived)) = exchange.waker();
    ++arrived;
    co_await exchange.sleep(1h);
    co_return Response{.body = "woken"};
  }

  void await_arrivals(int count) const {
    while (arrived < count) std::this_thread::sleep_for(1ms);
  }

  std::array<std::function<void()>, 100> wakers;
  std::atomic<int> arrived{};
  Server server;
};

// More than the kernel's buffers take.
constexpr std::size_t large_reply_bytes = 16U << 20U;

Task<Response> reply_at_length(Exchange& exchange) {
  Response response;
  response.body.assign(exchange.request.target == "/small" ? 1 : large_reply_bytes, 'x');
  co_return response;
}

// Reads no more than that.
std::string status_of(ByteConnection& connection) {
  std::array<char, 12> start{};
  return std::string{start.data(), connection.read(start)}.substr(9);
}

constexpr const char* last_request = "GET / HTTP/1.1\r\nConnection: close\r\n\r\n";

}  // namespace

TEST_CASE("only global addresses are public") {
  for (const std::string& text : judged::split(
           "0.0.0.0 0.1.2.3 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.1 2130706433 0x7f.1 "
           "0177.0.0.1 "
           "169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.8 192.168.1.1 198.19.0.1 224.0.0.1 "
           "255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 "
           "2002:a00:1:: 2001::1 2001:db8::1 fc00::1 fdff::1 fe80::1 fec0::1 ff02::1")) {
    CAPTURE(text);
    REQUIRE(Address::parse(text));
    CHECK_FALSE(address_of(text).is_public());
  }
  for (const std::string& text : judged::split(
           "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 "
           "::ffff:11.0.0.0 64:ff9b::11.0.0.0 2001:200:: 2a00::")) {
    CAPTURE(text);
    CHECK(address_of(text).is_public());
  }
}

TEST_CASE("the guard keeps only the permitted addresses of a name") {
  const Url url = Url::parse("http://hook.test:81/");
  const auto mixed = resolving_to("10.0.0.1 11.0.0.0 ::1")("");
  CHECK(AddressGuard{{}}.permitted(url, mixed) == std::vector{mixed[1]});
  CHECK(AddressGuard{{"[::1]:81"}}.permitted(url, mixed).size() == 2);
  CHECK(AddressGuard{{"HOOK.test"}}.permitted(url, mixed) == mixed);
  CHECK(AddressGuard{{"hook.test:82"}}.permitted(url, mixed).size() == 1);
  CHECK_THROWS_AS(AddressGuard{{"http://hook.test"}}, std::invalid_argument);
}

TEST_CASE("a name that resolves to loopback is not connected to, unless it is allowed") {
  const EchoServer echo{"127.0.0.1:0"};
  const AddressGuard strict{{}};
  for (const char* resolved : {"127.0.0.1", "::ffff:127.0.0.1"})
    CHECK_THROWS_AS(send(echo.post("hook.test", &strict), resolving_to(resolved)), ForbiddenAddress);
  CHECK(echo.requests == 0);
  const AddressGuard lenient{{"hook.test"}};
  CHECK(send(echo.post("hook.test", &lenient), resolving_to("127.0.0.1")).body ==
        "hook.test:" + echo.port() + " hello");
}

TEST_CASE("the address that was checked is the one connected to") {
  const EchoServer forbidden{"127.0.0.1:0"};
  const EchoServer allowed{"127.0.0.2:" + forbidden.port()};
  const AddressGuard guard{{"127.0.0.2"}};
  int lookups = 0;
  const Resolver rebinding = [&](const std::string& name) {
    return resolving_to(++lookups == 1 ? "127.0.0.1 127.0.0.2" : "127.0.0.1")(name);
  };
  CHECK(send(allowed.post("hook.test", &guard), rebinding).status == 200);
  CHECK_THROWS_AS(send(allowed.post("hook.test", &guard), rebinding), ForbiddenAddress);
  CHECK(allowed.requests == 1);
  CHECK(forbidden.requests == 0);
}

TEST_CASE("the client tries the next address, and limits a reply") {
  const EchoServer echo{"127.0.0.1:0"};
  Post post = echo.post("hook.test", nullptr);
  CHECK(send(post, resolving_to("127.0.0.3 127.0.0.1")).status == 200);
  post.max_reply_bytes = 5;
  CHECK_THROWS_AS(send(post, resolving_to("127.0.0.1")), NetworkError);
}

TEST_CASE("a stalled client is hung up on") {
  const EchoServer echo{"127.0.0.1:0", {.patience = 500ms}};
  CHECK(answer_to_stalled(echo.server, "POST / HT").empty());
  CHECK(answer_to_stalled(echo.server, "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nab")
            .starts_with("HTTP/1.1 408"));
}

TEST_CASE("an idle connection outlasts the patience, but not for ever") {
  const EchoServer echo{"127.0.0.1:0", {.patience = 200ms, .max_idle = 1500ms}};
  ByteConnection connection = connection_that_sent(echo.server, "GET / HTTP/1.1\r\n\r\n");
  std::this_thread::sleep_for(300ms);
  connection.write("GET / HTTP/1.1\r\nHost: second\r\n\r\nGET / HTTP/1.1\r\nHost: third\r\n\r\n");
  const std::string answers = read_to_end(connection);
  CHECK((answers.find("second") != std::string::npos && answers.ends_with("third ")));
}

TEST_CASE("waiting handlers share the loop, and a full server lets newcomers wait") {
  WaitingRoom room{{.max_connections = 90}};
  std::vector<ByteConnection> callers;
  callers.reserve(room.wakers.size());
  while (callers.size() < room.wakers.size())
    callers.push_back(connection_that_sent(room.server, last_request));
  room.await_arrivals(90);
  for (std::size_t index = 0; index < callers.size(); ++index) {
    room.await_arrivals(static_cast<int>(index + 1));
    room.wakers.at(index)();
    ByteConnection caller = std::move(callers[index]);
    CHECK(read_to_end(caller).ends_with("woken"));
  }
}

TEST_CASE("a server that stops ends its waiting handlers, whose wakers stay harmless") {
  std::optional<WaitingRoom> room{std::in_place, ServerOptions{}};
  ByteConnection caller = connection_that_sent(room->server, last_request);
  room->await_arrivals(1);
  const auto wake = room->wakers[0];
  room.reset();
  wake();
  CHECK(read_to_end(caller).empty());
}

TEST_CASE("a call ends at its deadline, or when it is told to stop") {
  WaitingRoom room{{}};
  const std::stop_source stopping;
  Post post{.url = Url::parse("http://" + room.server.endpoint().text()),
            .timeout = 1h,
            .stop = stopping.get_token()};
  const std::jthread stopper{[&] {
    room.await_arrivals(1);
    stopping.request_stop();
  }};
  CHECK_THROWS_WITH(send(post), "the call was given up");
  post.stop = {};
  post.timeout = 50ms;
  CHECK_THROWS_AS(send(post), TimedOut);
}

TEST_CASE("large bodies share a budget, which spares small ones") {
  const EchoServer echo{"127.0.0.1:0", {.max_held_body_bytes = 0}};
  const Response refused = send(echo.post("127.0.0.1", nullptr, std::string(500'000, 'x')));
  CHECK(refused.status == 503);
  CHECK(refused.headers.contains("retry-after"));
  CHECK(send(echo.post("127.0.0.1", nullptr)).status == 200);
}

TEST_CASE("unread replies use up the budget, and only a large GET is refused for it") {
  const Server server{Endpoint::parse("0"),
                      {reply_at_length, plain_message},
                      {.max_held_body_bytes = 1U << 20U, .patience = 1h}};
  const auto status = [&](std::string_view request) {
    ByteConnection connection = connection_that_sent(server, request);
    std::string code = status_of(connection);
    read_to_end(connection);
    return code;
  };
  ByteConnection unread = connection_that_sent(server, last_request);
  REQUIRE(status_of(unread) == "200");
  CHECK(status(last_request) == "503");
  CHECK(status("GET /small HTTP/1.0\r\n\r\n") == "200");
  CHECK(status("POST / HTTP/1.0\r\n\r\n") == "200");
  const std::string rest = read_to_end(unread);
  CHECK(rest.size() - rest.find("\r\n\r\n") - 4 == large_reply_bytes);
  CHECK(status(last_request) == "200");
}

TEST_CASE("a client that stops reading is hung up on, however long its reply") {
  const Server server{
      Endpoint::parse("0"), {reply_at_length, plain_message}, {.max_held_body_bytes = 0, .patience = 500ms}};
  ByteConnection unread = connection_that_sent(server, last_request);
  REQUIRE(status_of(unread) == "200");
  // The budget is free once the server has given up. One patience for each 64 KiB would be two minutes.
  std::string status;
  for (int tries = 0; tries < 100 && status != "200"; ++tries) {
    std::this_thread::sleep_for(200ms);
    ByteConnection next = connection_that_sent(server, last_request);
    status = status_of(next);
  }
  CHECK(status == "200");
  CHECK(read_to_end(unread).size() < large_reply_bytes);
}

TEST_CASE("URLs") {
  const Url url = Url::parse("HTTPS://[::1]/a%20b?c=d#e");
  CHECK((url.secure && url.host == "::1" && url.port == 443 && url.path + url.query == "/a%20b?c=d"));
  for (const char* bad : {"file:///etc/passwd", "http://", "http://a:b@c/", "http://a:65536/", "http://a:0/",
                          "http://a/b\r\nX: y", "http://%31/", "a.test"})
    CHECK_THROWS_AS(Url::parse(bad), std::invalid_argument);
  for (const std::string path : {"", "/", "/v1", "/v1/", "/v1/chat/completions"})
    CHECK(Url::parse("http://a" + path).completed_with("/v1/chat/completions").path ==
          "/v1/chat/completions");
  CHECK(Url::parse("http://a/x").completed_with("/v1/traces").path == "/x/v1/traces");
  CHECK(Url::parse("http://a/v4/chat/completions").completed_with("/v1/chat/completions").path ==
        "/v4/chat/completions");
}

TEST_CASE("base64") {
  using judged::decode_base64;
  CHECK(decode_base64("") == "");
  CHECK(decode_base64("YQ==") == "a");
  CHECK(decode_base64("YWI=") == "ab");
  CHECK(decode_base64("YWJj") == "abc");
  for (const char* bad : {"YQ", "Y===", "YQ=Q", "Y!=="}) CHECK_FALSE(decode_base64(bad));
}
