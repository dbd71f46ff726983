#pragma once

#include <cstddef>

namespace judged::protocol {

inline constexpr int version = 1;

inline constexpr std::size_t max_source_bytes = 1U << 20U;
inline constexpr std::size_t max_stdin_bytes = 16U << 20U;
// Room for a source whose every byte needs a six-byte escape.
inline constexpr std::size_t max_request_body_bytes = 8U << 20U;
inline constexpr std::size_t max_request_attachment_bytes = max_stdin_bytes;
// From a service or an admin, whose jobs bring their tests.
inline constexpr std::size_t max_job_attachment_bytes = 256U << 20U;
// Trainers write tests into the source.
inline constexpr std::size_t max_job_source_bytes = 16U << 20U;
inline constexpr std::size_t max_reply_part_bytes = 512U << 20U;
inline constexpr std::size_t max_connections_per_user = 1024;
// Requests that await their reply, and replies that have not been read.
inline constexpr std::size_t max_frame_bytes_per_user = 512U << 20U;
// Of the figures and attachments of one statement.
inline constexpr std::size_t max_public_files = 1000;
inline constexpr std::size_t max_public_bytes = 64U << 20U;
// MCP clients cut longer results.
inline constexpr std::size_t max_tool_reply_bytes = 10'000;

}  // namespace judged::protocol
