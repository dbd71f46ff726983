// The daemon's real server, with a handler that echoes. The input is what one client sends.
#include <sys/socket.h>
#include <sys/un.h>

#include <thread>

#include "base/fields.hpp"
#include "judged/server/server.hpp"
#include "judged/service/exchange.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/scratch.hpp"

namespace judged::fuzz {
namespace {

void echo_attachment(Exchange& exchange) {
  Fields arguments{exchange.arguments};
  arguments.text("text");
  arguments.integer("integer", -5, 5);
  arguments.number("number", 0, 1e9);
  arguments.flag("flag");
  arguments.words("words");
  arguments.sections("sections");
  arguments.refuse_unknown();
  exchange.responder->reply(Json::object(), exchange.attachment);
}

class EchoServer {
 public:
  EchoServer() {
    Fd listener = socket_that(::bind);
    if (::listen(listener.get(), SOMAXCONN) != 0) throw_errno("listen");
    thread_ = std::thread{[this, fd = listener.release()] {
      server_.run(Fd{fd}, echo_attachment, [](const Exchange&) { return false; });
    }};
  }
  ~EchoServer() {
    server_.stop();
    thread_.join();
  }

  std::string replies_to(std::string_view bytes) const {
    const Fd client = socket_that(::connect);
    ::send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    ::shutdown(client.get(), SHUT_WR);
    std::string replies;
    std::array<char, 4096> buffer{};
    // A server that leaves bytes unread resets the connection, which is an end like any other.
    for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(::read(client.get(), buffer.data(), buffer.size()))) > 0;)
      replies.append(buffer.data(), static_cast<std::size_t>(got));
    return replies;
  }

 private:
  Fd socket_that(int (*attach)(int, const sockaddr*, socklen_t)) const {
    sockaddr_un address{.sun_family = AF_UNIX};
    (folder_.path() / "socket").native().copy(address.sun_path, sizeof address.sun_path - 1);
    Fd made{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    if (attach(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw_errno("bind or connect");
    return made;
  }

  Scratch folder_;
  Server server_{SocketConfig{}};
  std::thread thread_;
};

// Mutation rarely keeps a length right, so text is framed here: a body, a tab and an attachment on each line.
std::string framed_lines(std::string_view lines) {
  std::string frames;
  while (!lines.empty()) {
    std::string_view attachment = take_until(lines, "\n");
    const std::string_view body = take_until(attachment, "\t");
    for (const std::size_t size : {body.size(), attachment.size()}) {
      for (const unsigned shift : {24U, 16U, 8U, 0U}) frames += static_cast<char>(size >> shift);
    }
    frames.append(body).append(attachment);
  }
  return frames;
}

struct WireFrame {
  std::string_view body;
  std::string_view attachment;
  bool oversized{};
};

// Nothing if the frame is cut short.
std::optional<WireFrame> take_frame(std::string_view& rest) {
  if (rest.size() < 8) return std::nullopt;
  std::array<std::size_t, 2> sizes{};
  for (std::size_t at = 0; at < 8; ++at)
    sizes[at / 4] = sizes[at / 4] << 8U | static_cast<std::uint8_t>(rest[at]);
  const std::string_view payload = std::exchange(rest, {}).substr(8);
  if (sizes[0] > protocol::max_request_body_bytes || sizes[1] > protocol::max_job_attachment_bytes)
    return WireFrame{.oversized = true};
  if (payload.size() < sizes[0] + sizes[1]) return std::nullopt;
  rest = payload.substr(sizes[0] + sizes[1]);
  return WireFrame{payload.substr(0, sizes[0]), payload.substr(sizes[0], sizes[1])};
}

}  // namespace

void socket_frames(std::string_view input) {
  static const EchoServer server;
  const std::string sent = input.starts_with('{') ? framed_lines(input) : std::string{input};
  const std::string received = server.replies_to(sent);
  std::string_view requests = sent;
  std::string_view replies = received;
  while (const auto request = take_frame(requests)) {
    const auto reply = take_frame(replies);
    expect(reply.has_value(), "each request is answered");
    Json body = parse_json(reply->body);
    if (body.contains("result")) {
      expect(reply->attachment == request->attachment, "an attachment arrives as it was sent");
    } else {
      expect(body["error"]["code"] == (request->oversized ? "too_large" : "bad_request"),
             "a refusal blames the request");
    }
  }
  expect(replies.empty(), "nothing else is sent");
}

}  // namespace judged::fuzz
