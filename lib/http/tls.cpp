#include "http/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <system_error>

#include "http/address.hpp"
#include "http/message.hpp"

namespace judged::http {
namespace {

using TlsContext = std::shared_ptr<SSL_CTX>;

std::string openssl_reason() {
  const unsigned long code = ERR_get_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "the connection was lost" : reason;
}

TlsContext new_tls_context() {
  TlsContext context{SSL_CTX_new(TLS_method()), SSL_CTX_free};
  if (!context) throw std::runtime_error{"TLS: " + openssl_reason()};
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // HTTP has its own framing, and many peers just hang up.
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
  return context;
}

// The handshake happens within the first read or write.
class TlsStream final : public Stream {
 public:
  TlsStream(const TlsContext& context, int socket) : Stream{socket}, tls_{SSL_new(context.get()), SSL_free} {
    if (!tls_ || SSL_set_fd(tls(), socket) != 1) throw NetworkError{"TLS: " + openssl_reason()};
  }

  SSL* tls() const { return tls_.get(); }

  std::size_t read(std::span<char> buffer) override {
    return transfer(
        [&](std::size_t* count) { return SSL_read_ex(tls(), buffer.data(), buffer.size(), count); });
  }

  std::size_t write(std::string_view bytes) override {
    const std::size_t written =
        transfer([&](std::size_t* count) { return SSL_write_ex(tls(), bytes.data(), bytes.size(), count); });
    if (written == 0) throw NetworkError{"TLS: the peer closed the connection"};
    return written;
  }

 private:
  std::size_t transfer(const std::function<int(std::size_t*)>& attempt) {
    for (check_deadline();;) {
      ERR_clear_error();
      std::size_t count = 0;
      const int outcome = SSL_get_error(tls(), attempt(&count));
      if (outcome == SSL_ERROR_NONE || outcome == SSL_ERROR_ZERO_RETURN) return count;
      if (outcome != SSL_ERROR_WANT_READ && outcome != SSL_ERROR_WANT_WRITE) fail();
      await(outcome == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT);
    }
  }

  [[noreturn]] void fail() const {
    const long verdict = SSL_get_verify_result(tls());
    if (verdict == X509_V_OK) throw NetworkError{"TLS: " + openssl_reason()};
    throw NetworkError{std::string{"its certificate is not trusted: "} +
                       X509_verify_cert_error_string(verdict)};
  }

  std::unique_ptr<SSL, decltype(&SSL_free)> tls_;
};

}  // namespace

std::unique_ptr<Stream> tls_to(const std::string& host, int socket) {
  static const TlsContext context = [] {
    TlsContext made = new_tls_context();
    SSL_CTX_set_default_verify_paths(made.get());
    SSL_CTX_set_verify(made.get(), SSL_VERIFY_PEER, nullptr);
    return made;
  }();
  auto stream = std::make_unique<TlsStream>(context, socket);
  if (SSL_set1_host(stream->tls(), host.c_str()) != 1) throw NetworkError{"TLS: " + openssl_reason()};
  if (!Address::parse(host)) SSL_set_tlsext_host_name(stream->tls(), host.c_str());
  SSL_set_connect_state(stream->tls());
  return stream;
}

StreamFactory tls_server(const std::string& certificate_file, const std::string& key_file) {
  const TlsContext context = new_tls_context();
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) != 1)
    throw std::runtime_error{"cannot read a PEM certificate from " + certificate_file + ": " +
                             openssl_reason()};
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1)
    throw std::runtime_error{"cannot read the certificate's PEM key from " + key_file + ": " +
                             openssl_reason()};
  return [context](int socket) {
    auto stream = std::make_unique<TlsStream>(context, socket);
    SSL_set_accept_state(stream->tls());
    return stream;
  };
}

}  // namespace judged::http
