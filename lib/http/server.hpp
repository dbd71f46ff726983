#pragma once

#include <optional>

#include "http/address.hpp"
#include "http/message.hpp"
#include "http/task.hpp"

namespace judged::http {

// A few threads for what must not run on the event loop. Destroying it waits for what was posted.
class BlockingPool {
 public:
  explicit BlockingPool(std::size_t threads);
  ~BlockingPool();

  // `work` must not throw.
  void post(std::function<void()> work);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// One request. Its body is read only on demand, so a stranger is turned away before sending it. Each wait
// throws NetworkError once the server stops.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // Throws a Rejection if it is too large or too slow, or if too many bodies are held.
  virtual Task<std::string> read_body(std::size_t max_bytes) = 0;
  // Waits until the body, if its length is known, can be held beside the others, and keeps that room for it.
  virtual Task<> await_room_for_body(std::size_t max_bytes, Clock::duration at_most) = 0;
  // Sends the head now, and the body in parts. The body that the handler returns is the last part.
  virtual Task<> begin_stream(const Response& head) = 0;
  virtual Task<> stream(std::string_view part) = 0;
  virtual bool is_streaming() const = 0;
  virtual bool client_left() = 0;

  // Waits without a thread, until the time is up or the waker has been called.
  virtual Task<> sleep(Clock::duration at_most) = 0;
  // Any thread may call it, even after the exchange has ended.
  virtual std::function<void()> waker() = 0;

  // Runs `work` in the pool, and returns or throws what it does.
  template <class Work, class Value = std::invoke_result_t<Work>>
  Task<Value> off_loop(BlockingPool& pool, Work work) {
    std::optional<Value> value;
    const std::function<void()> keep = [&] { value.emplace(work()); };
    co_await run_in(pool, keep);
    co_return std::move(value).value();
  }

  RequestHead request;
  Address peer;
  Headers reply_headers;  // for whatever response is sent, a rejection too

 private:
  virtual Task<> run_in(BlockingPool& pool, const std::function<void()>& work) = 0;
};

// Both run on the server's one event loop, so neither may block.
struct Service {
  // It may throw a Rejection.
  std::function<Task<Response>(Exchange&)> handle;
  // The JSON body for a rejection. The head is empty if it could not be read.
  std::function<std::string(const Exchange&, const Rejection&)> explain;
};

struct ServerOptions {
  Handshake secure;  // plain HTTP without it
  // Fewer if descriptors are short. A further one displaces the one that has waited longest for its client.
  std::size_t max_connections = 16'384;
  // Of requests and responses together. Past it, a large request or a large response to a GET gets 503.
  std::size_t max_held_body_bytes = 512U << 20U;
  // For a request's head, and for each 64 KiB of a body or a response.
  std::chrono::milliseconds patience = std::chrono::seconds{20};
  // Between a response and the next request.
  std::chrono::milliseconds max_idle = std::chrono::minutes{5};
};

// Serves from construction, in a thread of its own. Destroying it hangs up on every client and waits for the
// handlers.
class Server {
 public:
  // Throws std::runtime_error if it cannot listen.
  Server(const Endpoint& endpoint, Service service, ServerOptions options = {});
  ~Server();

  // With the port that was chosen, if 0 was asked for.
  Endpoint endpoint() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace judged::http
