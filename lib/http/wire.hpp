#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "http/stream.hpp"

// Beast over a Stream, for the server and the client alone.
namespace judged::http {

namespace beast = boost::beast::http;

inline constexpr std::size_t read_buffer_bytes = 64U << 10U;
// Small, since every idle connection holds this much.
inline constexpr std::size_t head_read_bytes = 2048;

// Gives the parser a head, or the next piece of a body. Returns what is wrong with it.
template <bool is_request>
Task<ErrorCode> parse_some(Stream& stream, boost::beast::flat_buffer& buffer,
                           beast::basic_parser<is_request>& parser) {
  for (;;) {
    ErrorCode error = beast::error::need_more;
    if (buffer.size() > 0) buffer.consume(parser.put(buffer.data(), error));
    if (error != beast::error::need_more) co_return error;
    if (buffer.size() >= read_buffer_bytes) co_return beast::error::buffer_overflow;
    const std::size_t count =
        co_await stream.read(buffer.prepare(parser.is_header_done() ? read_buffer_bytes : head_read_bytes));
    buffer.commit(count);
    if (count > 0) continue;
    if (!parser.got_some()) co_return beast::error::end_of_stream;
    parser.put_eof(error);
    co_return error;
  }
}

inline Headers headers_of(const beast::fields& fields) {
  Headers headers;
  for (const auto& field : fields) {
    std::string& value = headers[lower_case(std::string{field.name_string()})];
    value += (value.empty() ? "" : ", ") + std::string{field.value()};
  }
  return headers;
}

template <bool is_request>
std::string head_text(beast::header<is_request>& head, const Headers& headers) {
  for (const auto& [name, value] : headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      throw std::invalid_argument{"the header " + name + " holds a line end"};
    head.set(name, value);
  }
  std::ostringstream text;
  text << head;
  return text.str();
}

}  // namespace judged::http
