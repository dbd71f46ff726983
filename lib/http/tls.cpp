#include "http/tls.hpp"

#include <boost/asio/ssl.hpp>

#include "http/address.hpp"
#include "http/stream.hpp"

namespace judged::http {
namespace {

namespace ssl = asio::ssl;

std::shared_ptr<ssl::context> new_tls_context() {
  auto context = std::make_shared<ssl::context>(ssl::context::tls);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  // HTTP has its own framing, and many peers just hang up.
  context->set_options(SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
  return context;
}

class TlsStream final : public Stream {
 public:
  TlsStream(Stream& plain, ssl::context& context) : Stream{plain.socket}, tls_{plain.socket, context} {}

  SSL* handle() { return tls_.native_handle(); }

  Task<> shake_hands(ssl::stream_base::handshake_type side) {
    ErrorCode error;
    co_await tls_.async_handshake(side, noting(error));
    if (const long verdict = SSL_get_verify_result(handle()); verdict != X509_V_OK)
      throw NetworkError{std::string{"its certificate is not trusted: "} +
                         X509_verify_cert_error_string(verdict)};
    if (error) throw NetworkError{"TLS: " + error.message()};
  }

 private:
  Task<std::size_t> read_some(asio::mutable_buffer into, ErrorCode& error) override {
    const std::size_t count = co_await tls_.async_read_some(into, noting(error));
    if (error == ssl::error::stream_truncated) error = asio::error::eof;
    co_return count;
  }
  Task<std::size_t> write_all(const Parts& parts, ErrorCode& error) override {
    return asio::async_write(tls_, parts, noting(error));
  }

  ssl::stream<Tcp::socket&> tls_;
};

Task<std::unique_ptr<Stream>> accept_tls(Stream& plain, ssl::context& context) {
  // A client that says nothing gets no buffers.
  co_await plain.socket.async_wait(Tcp::socket::wait_read, asio::use_awaitable);
  auto stream = std::make_unique<TlsStream>(plain, context);
  co_await stream->shake_hands(ssl::stream_base::server);
  co_return stream;
}

}  // namespace

Task<std::unique_ptr<Stream>> tls_to(std::string host, Stream& plain) {
  static const auto context = [] {
    auto made = new_tls_context();
    made->set_default_verify_paths();
    made->set_verify_mode(ssl::verify_peer);
    return made;
  }();
  auto stream = std::make_unique<TlsStream>(plain, *context);
  if (SSL_set1_host(stream->handle(), host.c_str()) != 1) throw NetworkError{"TLS: the host's name is unfit"};
  if (!Address::parse(host)) SSL_set_tlsext_host_name(stream->handle(), host.c_str());
  co_await stream->shake_hands(ssl::stream_base::client);
  co_return stream;
}

Handshake tls_server(const std::string& certificate_file, const std::string& key_file) {
  const auto context = new_tls_context();
  const auto fail = [](const std::string& what) {
    const unsigned long code = ERR_peek_error();
    const char* reason =
        ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    throw std::runtime_error{"cannot read " + what + ": " + (reason == nullptr ? "it is damaged" : reason)};
  };
  // Asio's own calls would lose the reason why a file cannot be opened.
  SSL_CTX* handle = context->native_handle();
  if (SSL_CTX_use_certificate_chain_file(handle, certificate_file.c_str()) != 1)
    fail("a PEM certificate from " + certificate_file);
  if (SSL_CTX_use_PrivateKey_file(handle, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(handle) != 1)
    fail("the certificate's PEM key from " + key_file);
  return [context](Stream& plain) { return accept_tls(plain, *context); };
}

}  // namespace judged::http
