#pragma once

#include <boost/asio/awaitable.hpp>
#include <functional>
#include <memory>

namespace judged::http {

// A coroutine on an event loop. g++ 12 destroys a braced temporary twice if it stands in a co_await
// expression, so give such a value a name first. That includes a lambda that captures by value.
template <class Value = void>
using Task = boost::asio::awaitable<Value>;

class Stream;
// Shakes hands over a plain stream, and returns the secure one.
using Handshake = std::function<Task<std::unique_ptr<Stream>>(Stream& plain)>;

}  // namespace judged::http
