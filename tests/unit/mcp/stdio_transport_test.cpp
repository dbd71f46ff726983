#include "mcp-frontend/stdio_transport.hpp"

#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& stream, std::size_t max_bytes) {
  const Scratch scratch;
  const judged::Fd file = judged::open_file(scratch.write("stream", stream));
  Lines lines;
  judged::mcp::read_lines(
      file.get(), max_bytes, [&](const std::string& line) { lines.push_back(line); },
      [&] { lines.emplace_back("too long"); });
  return lines;
}

}  // namespace

TEST_CASE("the last line needs no line feed") {
  CHECK(lines_of("a\n\nb", 9) == Lines{"a", "", "b"});
  CHECK(lines_of("a\n", 9) == Lines{"a"});
  CHECK(lines_of("", 9).empty());
}

TEST_CASE("a line past the limit is reported once, and the next one is whole") {
  const std::size_t limit = GENERATE(4, 65535, 65536, 200'000);
  const std::string full(limit, 'x');
  CHECK(lines_of(full + "\n" + full + "x\nb\n", limit) == Lines{full, "too long", "b"});
  CHECK(lines_of(full + full + full + "\nb\n" + full + "x", limit) == Lines{"too long", "b", "too long"});
}
