#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <string_view>

#include "http/message.hpp"
#include "http/task.hpp"

// For this library alone.
namespace judged::http {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Tcp = asio::ip::tcp;

// Awaits an operation, whose failure goes into `error`.
inline auto noting(ErrorCode& error) { return asio::redirect_error(asio::use_awaitable, error); }

// Bytes over a borrowed socket. TLS derives from it, so that the server needs no OpenSSL. Throws
// NetworkError.
class Stream {
 public:
  using Parts = std::array<asio::const_buffer, 2>;

  explicit Stream(Tcp::socket& borrowed) : socket{borrowed} {}
  virtual ~Stream() = default;

  // Returns 0 at the end.
  Task<std::size_t> read(asio::mutable_buffer into) {
    ErrorCode error;
    const std::size_t count = co_await read_some(into, error);
    if (error && error != asio::error::eof) throw NetworkError{error.message()};
    co_return count;
  }

  Task<> write(std::string_view first, std::string_view second = "") {
    ErrorCode error;
    const Parts parts{asio::buffer(first), asio::buffer(second)};
    co_await write_all(parts, error);
    if (error) throw NetworkError{error.message()};
  }

  Tcp::socket& socket;

 private:
  virtual Task<std::size_t> read_some(asio::mutable_buffer into, ErrorCode& error) {
    return socket.async_read_some(into, noting(error));
  }
  virtual Task<std::size_t> write_all(const Parts& parts, ErrorCode& error) {
    return asio::async_write(socket, parts, noting(error));
  }
};

}  // namespace judged::http
