#pragma once

#include <functional>
#include <memory>

#include "base/fd.hpp"
#include "judged/config/config.hpp"

namespace judged {

struct Exchange;

// Reads and writes frames on one thread, and runs the handler on a few others.
class Server {
 public:
  explicit Server(SocketConfig config);
  ~Server();

  // Each calls `action` on the thread of run().
  void on_signal(int signal, const std::function<void()>& action);
  void on_readable(int fd, std::function<void()> action);
  void every(Micros interval, const std::function<void()>& action);

  using TakesLong = std::function<bool(const Exchange&)>;
  // Returns after stop(), once no handler runs. Requests that take long have threads of their own, and so
  // hold up no submission.
  void run(Fd listener, std::function<void(Exchange&)> handler, TakesLong takes_long);
  void stop();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace judged
