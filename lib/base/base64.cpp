#include "base/base64.hpp"

#include <algorithm>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace judged {

// Not OpenSSL's, which would bring most of that library into a static program.
std::optional<std::string> decode_base64(std::string_view text) {
  namespace iterators = boost::archive::iterators;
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
