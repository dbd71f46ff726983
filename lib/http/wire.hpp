#pragma once

#include <optional>

#include "http/message.hpp"
#include "http/stream.hpp"

namespace judged::http {

// The server's side of HTTP/1.1 on one connection. Throws NetworkError, or a Rejection for a bad request.
class ServerWire {
 public:
  explicit ServerWire(Stream& stream);
  ~ServerWire();

  // Nothing if the client has closed the connection.
  std::optional<RequestHead> read_head();
  // `on_received` gets the size so far, and may throw.
  std::string read_body(std::size_t max_bytes, const std::function<void(std::size_t)>& on_received);

  void write(Response response);
  // For a body of unknown length. An empty part ends it.
  void write_head(const Response& response);
  void write_part(std::string_view bytes);

  // Whether another request may follow.
  bool reusable() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// The client's side. With a limit of 0 the reply's body is left unread. Throws NetworkError.
Response round_trip(Stream& stream, const RequestHead& head, std::string_view body,
                    std::size_t max_reply_bytes);

}  // namespace judged::http
