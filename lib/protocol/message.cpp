#include "protocol/message.hpp"

#include <arpa/inet.h>

#include <bit>

namespace judged::protocol {
namespace {

using Lengths = std::array<std::uint32_t, 2>;

}  // namespace

Sizes decode_header(const Header& header) {
  const auto lengths = std::bit_cast<Lengths>(header);
  return {.body = ntohl(lengths[0]), .attachment = ntohl(lengths[1])};
}

std::string encode(const Message& message) { return encode_text(to_text(message.body), message.attachment); }

std::string encode_text(std::string_view body, std::string_view attachment) {
  check_size("The message", std::max(body.size(), attachment.size()), max_reply_part_bytes);
  const auto header = std::bit_cast<Header>(Lengths{htonl(static_cast<std::uint32_t>(body.size())),
                                                    htonl(static_cast<std::uint32_t>(attachment.size()))});
  std::string frame{header.begin(), header.end()};
  frame.reserve(header.size() + body.size() + attachment.size());
  frame.append(body).append(attachment);
  return frame;
}

void check_size(const std::string& what, std::size_t bytes, std::size_t limit) {
  if (bytes <= limit) return;
  throw Refusal{"too_large", what + " is " + std::to_string(bytes) + " bytes, over the limit of " +
                                 std::to_string(limit >> 20U) + " MiB. Send a smaller one."};
}

void check_request_sizes(const Sizes& sizes, bool may_be_job) {
  check_size("The request", sizes.body, max_request_body_bytes);
  check_size("The request's attachment", sizes.attachment,
             may_be_job ? max_job_attachment_bytes : max_request_attachment_bytes);
}

void check_source_size(std::size_t bytes) { check_size("The source code", bytes, max_source_bytes); }

void check_stdin_size(std::size_t bytes) { check_size("stdin", bytes, max_stdin_bytes); }

}  // namespace judged::protocol
