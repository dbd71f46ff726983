#pragma once

#include <string>

#include "http/task.hpp"

// TLS 1.2 or later.
namespace judged::http {

// Checks the peer against the system's certificates, or those that SSL_CERT_FILE or SSL_CERT_DIR name.
Task<std::unique_ptr<Stream>> tls_to(std::string host, Stream& plain);

// Both files are PEM. Throws std::runtime_error.
Handshake tls_server(const std::string& certificate_file, const std::string& key_file);

}  // namespace judged::http
