#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace judged {

std::string encode_base64(std::string_view bytes);

// Nothing unless it is padded base64, which may have line breaks.
std::optional<std::string> decode_base64(std::string_view lines);

}  // namespace judged
