#include "base/base64.hpp"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace judged {

// Not OpenSSL's, which would bring most of that library into a static program.
namespace iterators = boost::archive::iterators;

std::string encode_base64(std::string_view bytes) {
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text{Encoder{bytes.begin()}, Encoder{bytes.end()}};
  text.append((3 - bytes.size() % 3) % 3, '=');
  return text;
}

std::optional<std::string> decode_base64(std::string_view lines) {
  std::string joined{lines};
  std::erase_if(joined, [](char letter) { return letter == '\r' || letter == '\n'; });
  const std::string_view text = joined;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  if (text.size() % 4 != 0 || !std::string_view{"=="}.starts_with(text.substr(text.size() - padding)))
    return std::nullopt;
  try {
    std::string bytes(text.size() / 4 * 3 - padding, '\0');
    std::copy_n(Decoder{text.begin()}, bytes.size(), bytes.begin());
    return bytes;
  } catch (const iterators::dataflow_exception&) {
    return std::nullopt;
  }
}

}  // namespace judged
