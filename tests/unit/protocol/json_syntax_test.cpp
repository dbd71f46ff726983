#include "base/json_syntax.hpp"

#include <random>

#include "base/json_size.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

using namespace judged;

TEST_CASE("the scanner and the library take the same texts for the same values") {
  const std::vector<std::string> seeds{
      R"({"a": [1, -2.5e+3, true, false, null], "b": {"c": "d", "c": []}, "": {}})",
      R"(["\u00e9\ud83d\ude00\u0000\n\"\\\/", "é名😀", "\ud7ff\ue000"])",
      "[0, -0, -0.0, 18446744073709551615, 18446744073709551616, -9223372036854775809, 1e308, 1E-400]",
      "\xEF\xBB\xBF \t\r\n\"\xE0\xA0\x80\xED\x9F\xBF\xF0\x90\x80\x80\xF4\x8F\xBF\xBF\""};
  const std::string_view bytes =
      "{}[]\",:\\ \n\x01\x7F-+.eEud0189f\x80\x8F\x90\x9F\xA0\xBF\xC0\xC2\xE0\xED\xF0\xF4\xF5";
  std::seed_seq seed{1};
  std::mt19937 random{seed};
  int accepted = 0;
  for (int round = 0; round < 40'000; ++round) {
    std::string text = seeds[random() % seeds.size()];
    for (auto edits = random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % text.size();
      const std::size_t removed = random() % 2;
      const std::size_t added = random() % 2;
      text.replace(at, removed, added, bytes[random() % bytes.size()]);
    }
    CAPTURE(text);
    REQUIRE(is_json(text) == Json::accept(text));
    if (!is_json(text)) continue;
    ++accepted;
    REQUIRE(to_text(parse_json(text)) == to_text(Json::parse(text)));
  }
  CHECK(accepted > 10'000);
  CHECK(accepted < 30'000);
}

TEST_CASE("a fault is named with its place") {
  const auto fault_in = [](std::string_view text) { return error_of([&] { check_json(text); }); };
  CHECK(fault_in("[1,\n  oops]") == R"(line 2, column 3: a value was expected, not "oops]")");
  CHECK(contains(fault_in("{\"a\": \"b"), "closing quote"));
  CHECK(contains(fault_in("\"\xFF\""), "not UTF-8"));
  CHECK(contains(fault_in("\xFF\xFE{"), "UTF-8?"));
  CHECK(contains(fault_in("1e999"), "overflow"));
}

TEST_CASE("a value's size is exact up to the limit, and past it beyond") {
  const Json value{{"key", {"\n\n", 1}}};
  CHECK(text_size_up_to(100, value) == to_text(value).size());
  CHECK(text_size_up_to(4, value) == 5);
}
