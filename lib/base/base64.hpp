#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace judged {

// Nothing unless `text` is padded base64.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace judged
