#pragma once

#include <string>

#include "http/stream.hpp"

// TLS 1.2 or later. A program that uses these must ignore SIGPIPE.
namespace judged::http {

// Checks the peer against the system's certificates, or those that SSL_CERT_FILE or SSL_CERT_DIR name.
std::unique_ptr<Stream> tls_to(const std::string& host, int socket);

// Both files are PEM. Throws std::runtime_error.
StreamFactory tls_server(const std::string& certificate_file, const std::string& key_file);

}  // namespace judged::http
