#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace judged::http {

using Clock = std::chrono::steady_clock;

// Bytes over a borrowed, non-blocking socket. Throws NetworkError, and TimedOut once `deadline` has passed.
class Stream {
 public:
  explicit Stream(int socket) : socket_{socket} {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  // Returns 0 at the end.
  virtual std::size_t read(std::span<char> buffer);
  virtual std::size_t write(std::string_view bytes);

  // Waits for poll()'s `events`.
  void await(short events) const;

  Clock::time_point deadline;

 protected:
  void check_deadline() const;

 private:
  int socket_;
};

using StreamFactory = std::function<std::unique_ptr<Stream>(int socket)>;

}  // namespace judged::http
