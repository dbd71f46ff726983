#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/json.hpp"
#include "protocol/limits.hpp"
#include "protocol/refusal.hpp"

// The frames on the daemon's socket. docs/socket-protocol.md describes what they carry.
namespace judged::protocol {

struct Message {
  Json body;
  std::string attachment;  // bytes that need not be text
};

using Header = std::array<unsigned char, 8>;

struct Sizes {
  std::size_t body{};
  std::size_t attachment{};
};

Sizes decode_header(const Header& header);
std::string encode(const Message& message);
// The same for a body that is JSON text already.
std::string encode_text(std::string_view body, std::string_view attachment);

// Each throws a Refusal with the code "too_large".
void check_size(const std::string& what, std::size_t bytes, std::size_t limit);
void check_request_sizes(const Sizes& sizes, bool may_be_job = false);
void check_source_size(std::size_t bytes);
void check_stdin_size(std::size_t bytes);

}  // namespace judged::protocol
