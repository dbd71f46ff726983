// The one file that includes Beast.
#include "http/wire.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace judged::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using ErrorCode = boost::system::error_code;

constexpr std::uint32_t max_head_bytes = 16U << 10U;
constexpr std::size_t read_buffer_bytes = 64U << 10U;
constexpr unsigned http_1_1 = 11;

// A Stream as Beast wants it. Failures other than the end of input pass through Beast as exceptions.
struct BeastStream {
  Stream& stream;

  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& error) {
    const asio::mutable_buffer first = *asio::buffer_sequence_begin(buffers);
    const std::size_t count = stream.read({static_cast<char*>(first.data()), first.size()});
    error = count == 0 ? ErrorCode{asio::error::eof} : ErrorCode{};
    return count;
  }

  // Gathers the pieces, which would otherwise be a packet for each header.
  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& error) {
    error = {};
    std::array<char, 16U << 10U> bytes;
    const std::size_t count = asio::buffer_copy(asio::buffer(bytes), buffers);
    return count == 0 ? 0 : stream.write({bytes.data(), count});
  }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers) {
    ErrorCode never_set;
    return write_some(buffers, never_set);
  }

  // Beast's concept asks for it, but never calls it.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);
};

Headers headers_of(const beast::fields& fields) {
  Headers headers;
  for (const auto& field : fields) {
    std::string& value = headers[lower_case(std::string{field.name_string()})];
    value += (value.empty() ? "" : ", ") + std::string{field.value()};
  }
  return headers;
}

void set_headers(beast::fields& fields, const Headers& headers) {
  for (const auto& [name, value] : headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      throw std::invalid_argument{"the header " + name + " holds a line end"};
    fields.set(name, value);
  }
}

Rejection malformed_request(const ErrorCode& error) {
  return {400, "The request is not valid HTTP: " + error.message() + "."};
}

}  // namespace

std::string reason_phrase(int status) {
  return std::string{beast::obsolete_reason(beast::int_to_status(static_cast<unsigned>(status)))};
}

struct ServerWire::Impl {
  BeastStream stream;
  boost::beast::flat_buffer buffer{read_buffer_bytes};
  std::optional<beast::request_parser<beast::string_body>> parser{};
  bool keep_alive{};
  bool chunked{};
  bool wants_only_head{};

  beast::response<beast::string_body> head_of(const Response& response) {
    beast::response<beast::string_body> message;
    message.result(static_cast<unsigned>(response.status));
    set_headers(message, response.headers);
    keep_alive = keep_alive && parser && parser->is_done();
    message.keep_alive(keep_alive);
    return message;
  }
};

ServerWire::ServerWire(Stream& stream) : impl_{new Impl{{stream}}} {}

ServerWire::~ServerWire() = default;

std::optional<RequestHead> ServerWire::read_head() {
  auto& parser = impl_->parser.emplace();
  parser.header_limit(max_head_bytes);
  parser.body_limit(UINT64_MAX);  // until read_body knows better
  impl_->keep_alive = impl_->wants_only_head = false;
  ErrorCode error;
  beast::read_header(impl_->stream, impl_->buffer, parser, error);
  if (error == beast::error::end_of_stream || error == beast::error::partial_message) return std::nullopt;
  if (error == beast::error::header_limit) throw Rejection{431, "The headers are over the limit of 16 KiB."};
  if (error) throw malformed_request(error);
  const auto& request = parser.get();
  impl_->chunked = request.version() >= http_1_1;
  impl_->keep_alive = impl_->chunked && request.keep_alive();
  impl_->wants_only_head = request.method() == beast::verb::head;
  return RequestHead{std::string{request.method_string()}, std::string{request.target()},
                     headers_of(request)};
}

std::string ServerWire::read_body(std::size_t max_bytes,
                                  const std::function<void(std::size_t)>& on_received) {
  if (!impl_->parser) throw std::logic_error{"a body is read before its head"};
  auto& parser = *impl_->parser;
  const Rejection too_large{
      413, "The body is over the limit of " + std::to_string(max_bytes >> 20U) + " MiB. Send a smaller one."};
  if (parser.content_length().value_or(0) > max_bytes) throw Rejection{too_large};
  parser.body_limit(max_bytes);
  if (!parser.is_done() && boost::beast::iequals(parser.get()[beast::field::expect], "100-continue"))
    beast::write(impl_->stream, beast::response<beast::string_body>{beast::status::continue_, http_1_1});
  if (!parser.is_done()) impl_->buffer.reserve(read_buffer_bytes);
  while (!parser.is_done()) {
    ErrorCode error;
    beast::read_some(impl_->stream, impl_->buffer, parser, error);
    if (error == beast::error::body_limit) throw Rejection{too_large};
    if (error) throw malformed_request(error);
    on_received(parser.get().body().size());
  }
  return std::move(parser.get().body());
}

void ServerWire::write(Response response) {
  auto message = impl_->head_of(response);
  message.body() = std::move(response.body);
  if (message.result() != beast::status::no_content) message.prepare_payload();
  if (impl_->wants_only_head) message.body().clear();  // Content-Length stays what GET would get
  beast::write(impl_->stream, message);
}

void ServerWire::write_head(const Response& response) {
  auto message = impl_->head_of(response);
  message.chunked(impl_->chunked);
  beast::response_serializer<beast::string_body> serializer{message};
  beast::write_header(impl_->stream, serializer);
}

void ServerWire::write_part(std::string_view bytes) {
  if (impl_->wants_only_head) return;
  if (impl_->chunked) {
    asio::write(impl_->stream, beast::make_chunk(asio::buffer(bytes)));
  } else {
    asio::write(impl_->stream, asio::buffer(bytes));
  }
}

bool ServerWire::reusable() const { return impl_->keep_alive; }

Response round_trip(Stream& stream, const RequestHead& head, std::string_view body,
                    std::size_t max_reply_bytes) {
  BeastStream peer{stream};
  beast::request<beast::string_body> request;
  request.method_string(head.method);
  request.target(head.target);
  set_headers(request, head.headers);
  request.keep_alive(false);
  request.body() = body;
  request.prepare_payload();
  beast::write(peer, request);

  boost::beast::flat_buffer buffer{read_buffer_bytes};
  for (;;) {
    beast::response_parser<beast::string_body> parser;
    parser.header_limit(read_buffer_bytes / 2);
    parser.body_limit(max_reply_bytes);
    ErrorCode error;
    beast::read_header(peer, buffer, parser, error);
    if (!error && max_reply_bytes > 0) beast::read(peer, buffer, parser, error);
    if (error == beast::error::body_limit && max_reply_bytes > 0)
      throw NetworkError{"its reply is over the limit of " + std::to_string(max_reply_bytes) + " bytes"};
    if (error && error != beast::error::body_limit) throw NetworkError{"no valid reply: " + error.message()};
    auto& reply = parser.get();
    if (const auto status = static_cast<int>(reply.result_int()); status >= 200)
      return {status, headers_of(reply), std::move(reply.body())};
  }
}

}  // namespace judged::http
