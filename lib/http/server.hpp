#pragma once

#include "http/address.hpp"
#include "http/message.hpp"
#include "http/stream.hpp"

namespace judged::http {

// One request. Its body is read only on demand, so a stranger is turned away before sending it.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // Throws a Rejection if it is too large or too slow, or if too many large bodies are held.
  virtual std::string read_body(std::size_t max_bytes) = 0;
  virtual void respond(Response response) = 0;
  // Instead of respond(): the head now, and the body in parts until the handler returns.
  virtual void begin_stream(const Response& head) = 0;
  virtual void stream(std::string_view part) = 0;
  virtual bool client_left() const = 0;

  RequestHead request;
  Address peer;
  Headers reply_headers;  // for whatever response is sent, a rejection too
};

struct Service {
  // Runs in its connection's own thread, so it may block. It responds, or throws a Rejection.
  std::function<void(Exchange&)> handle;
  // The JSON body for a rejection. The head is empty if it could not be read.
  std::function<std::string(const Exchange&, const Rejection&)> explain;
};

struct ServerOptions {
  StreamFactory secure;  // plain HTTP without it
  // A further one displaces the connection that has waited longest for its client.
  std::size_t max_connections = 1024;
  std::size_t max_held_body_bytes = 512U << 20U;
  // For a request's head, and for each 64 KiB of a body or a response.
  std::chrono::milliseconds patience = std::chrono::seconds{20};
};

// Serves from construction. Destroying it hangs up on every client and waits for the handlers.
class Server {
 public:
  // Throws std::system_error if it cannot listen.
  Server(const Endpoint& endpoint, Service service, ServerOptions options = {});
  ~Server();

  // With the port that was chosen, if 0 was asked for.
  Endpoint endpoint() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace judged::http
