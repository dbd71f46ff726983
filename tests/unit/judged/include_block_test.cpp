#include "judged/engine/include_block.hpp"

#include "tests/unit/catch.hpp"

namespace {

using Names = std::vector<std::string>;

Names includes_of(const std::string& source) { return judged::leading_includes(source, {"map", "set"}); }

}  // namespace

TEST_CASE("leading includes are found however the file was saved") {
  const std::string source = GENERATE(as<std::string>{}, "#include <set>\n#include <map>\nint x;",
                                      "\xEF\xBB\xBF#include <set>\r\n\r\n#include <map>\r\n",
                                      "  #\tinclude<set> \t\n\n\n#include   <map>\n",
                                      "// a\r\n/* b\n c */ #include <set> // d\n/**/\n#include <map>\n");
  CAPTURE(source);
  CHECK(includes_of(source) == Names{"set", "map"});
}

TEST_CASE("the block ends at whatever could change a later header") {
  const std::string line = GENERATE(as<std::string>{}, "#define NDEBUG", "#pragma GCC optimize(3)", "#if 0",
                                    "using namespace std;", "#include <unlisted>", "#include \"map\"",
                                    "#include < map>", "#include_next <map>", "#include <map> int x;",
                                    "#include <map", "#include MAP", "%:include <map>");
  CAPTURE(line);
  CHECK(includes_of("#include <set>\n" + line + "\n#include <map>\n") == Names{"set"});
}

TEST_CASE("an include that the compiler may not see as the first thing is not taken") {
  const std::string before = GENERATE(as<std::string>{}, "// ", "/* ", "/*/ ", "// joined \\\n",
                                      "// joined \\ \r\n", "// joined ?\?/\n", "// ended\r#define map\n",
                                      "/* ended *\\\n/ #define map /* */\n", std::string(1, '\0'));
  CAPTURE(before);
  CHECK(includes_of(before + "#include <map>\n").empty());
}

TEST_CASE("a source that is cut anywhere gives a start of its block") {
  const std::string source = "/* a */\n#include <set> // b\n#include <map>\n";
  for (std::size_t size = 0; size < source.size(); ++size) {
    CAPTURE(size);
    CHECK(includes_of(source.substr(0, size)) == (size > source.rfind("\n#") ? Names{"set"} : Names{}));
  }
}

TEST_CASE("the search for includes is bounded") {
  std::string many;
  for (int i = 0; i < 1000; ++i) many += "#include <map>\n";
  CHECK(includes_of(many).size() == 64);
  CHECK(includes_of(std::string(1U << 20U, '\n') + many).empty());
}
