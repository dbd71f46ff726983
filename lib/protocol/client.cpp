#include "protocol/client.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <system_error>

#include "base/json_syntax.hpp"

namespace judged::protocol {
namespace {

[[noreturn]] void fail_to_connect(const std::string& path, int error) {
  const std::string remedy =
      error == EACCES ? "This user must be in the socket's group (socket.group in judged's config)."
                      : "Start judged, or point JUDGED_SOCKET or --socket at its socket.";
  throw Unreachable{error, "Cannot reach judged at " + path + ": " + std::generic_category().message(error) +
                               ". " + remedy};
}

}  // namespace

Client::Client(std::string socket_path, std::chrono::milliseconds patience)
    : path_{std::move(socket_path)}, socket_{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  if (!socket_) fail_to_connect(path_, errno);
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path_.size() >= sizeof address.sun_path) fail_to_connect(path_, ENAMETOOLONG);
  path_.copy(address.sun_path, path_.size());
  const timeval timeout{.tv_sec = patience.count() / 1000, .tv_usec = patience.count() % 1000 * 1000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    ::setsockopt(socket_.get(), SOL_SOCKET, option, &timeout, sizeof timeout);
  }
  if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    fail_to_connect(path_, errno);
  }
}

Message Client::call(const Request& request, const ProgressHandler& on_progress) {
  const Json body{
      {"version", version}, {"op", request.op}, {"arguments", request.arguments}, {"caller", request.caller}};
  const std::string frame = encode({body, request.attachment});
  const std::size_t attached = request.attachment.size();
  check_request_sizes({.body = frame.size() - sizeof(Header) - attached, .attachment = attached},
                      request.op == "run_job");
  send(frame);
  for (;;) {
    Message reply = receive_message();
    if (reply.body.contains("result")) return {std::move(reply.body["result"]), std::move(reply.attachment)};
    if (const auto error = reply.body.find("error"); error != reply.body.end()) {
      throw Refusal{error->value("code", "internal"), error->value("message", ""),
                    error->value("reason", "")};
    }
    if (on_progress && reply.body.contains("progress")) on_progress(reply.body["progress"]);
  }
}

bool Client::is_ready() const {
  pollfd state{socket_.get(), POLLIN};
  return ::poll(&state, 1, 0) == 0;
}

void Client::interrupt() { ::shutdown(socket_.get(), SHUT_RDWR); }

void Client::send(std::string_view frame) {
  while (!frame.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_.get(), frame.data(), frame.size(), MSG_NOSIGNAL));
    if (sent < 0) return;  // the daemon may have said why before it hung up
    frame.remove_prefix(static_cast<std::size_t>(sent));
  }
}

void Client::receive(char* into, std::size_t bytes) {
  while (bytes > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(::recv(socket_.get(), into, bytes, 0));
    if (count < 0 && errno == EAGAIN) {
      throw Unreachable{ETIMEDOUT,
                        "judged at " + path_ + " did not answer in time. Check that it is running."};
    }
    if (count <= 0) {
      throw Unreachable{ECONNRESET,
                        "judged at " + path_ + " went away before it answered. Try again once it is back."};
    }
    into += count;
    bytes -= static_cast<std::size_t>(count);
  }
}

Message Client::receive_message() {
  Header header{};
  receive(reinterpret_cast<char*>(header.data()), header.size());
  const Sizes sizes = decode_header(header);
  const auto foreign = [this] { return Unreachable{EPROTO, "The program at " + path_ + " is not judged."}; };
  if (std::max(sizes.body, sizes.attachment) > max_reply_part_bytes) throw foreign();
  std::string body(sizes.body, '\0');
  std::string attachment(sizes.attachment, '\0');
  receive(body.data(), body.size());
  receive(attachment.data(), attachment.size());
  if (!is_json(body)) throw foreign();
  // Without parse_json's limit: a match's log wraps values that were already as deep as that allows.
  return {Json::parse(body), std::move(attachment)};
}

}  // namespace judged::protocol
