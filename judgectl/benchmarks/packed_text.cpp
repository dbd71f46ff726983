#include "judgectl/benchmarks/packed_text.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "judgectl/benchmarks/row.hpp"

namespace judged::ctl {
namespace {

constexpr std::size_t max_pickle_bytes = 1 << 30;

std::string inflated(const std::string& bytes) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc{};
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer{&stream, inflateEnd};
  std::string text;
  std::array<unsigned char, 1 << 16> block;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = block.data();
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw BadRow{"the private tests are damaged"};
    if (stream.total_out > max_pickle_bytes) throw BadRow{"the private tests unpack to more than 1 GiB"};
    text.append(reinterpret_cast<const char*>(block.data()), block.size() - stream.avail_out);
  }
  return text;
}

std::string pickled_string(std::string pickle) {
  const auto foreign = [] {
    return BadRow{"the private tests are a pickle of something other than one string"};
  };
  std::size_t at = 0;
  const auto number = [&](std::size_t width) {
    if (pickle.size() - at < width) throw foreign();
    std::uint64_t value = 0;
    for (std::size_t byte = 0; byte < width; ++byte)
      value |= std::uint64_t{static_cast<unsigned char>(pickle[at++])} << 8 * byte;
    return value;
  };
  std::optional<std::pair<std::size_t, std::size_t>> found;
  for (std::uint64_t opcode = number(1); opcode != '.'; opcode = number(1)) {
    // The width of each opcode's argument: first PROTO, FRAME, MEMOIZE and BINPUT, which build no value.
    static const std::map<std::uint64_t, std::size_t> bookkeeping{{0x80, 1}, {0x95, 8}, {0x94, 0}, {'q', 1}};
    static const std::map<std::uint64_t, std::size_t> strings{{0x8C, 1}, {'X', 4}, {0x8D, 8}};
    if (bookkeeping.contains(opcode)) {
      number(bookkeeping.at(opcode));
      continue;
    }
    if (found || !strings.contains(opcode)) throw foreign();
    const std::uint64_t length = number(strings.at(opcode));
    if (length > pickle.size() - at) throw foreign();
    found = {at, length};
    at += length;
  }
  if (!found) throw foreign();
  pickle.erase(0, found->first).resize(found->second);
  return pickle;
}

}  // namespace

std::string unpacked_text(std::string_view base64) {
  const std::optional<std::string> bytes = decode_base64(trim(base64));
  if (!bytes) throw BadRow{"the private tests are neither JSON nor base64"};
  return pickled_string(inflated(*bytes));
}

}  // namespace judged::ctl
