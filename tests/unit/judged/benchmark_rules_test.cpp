#include <string>

#include "judged/graders/whole_text_rules.hpp"
#include "tests/unit/catch.hpp"

using namespace judged;

namespace {

struct RuleCase {
  const char* output;
  const char* answer;
  bool same;
};

void check_rule(WholeTextRule rule, std::initializer_list<RuleCase> cases) {
  for (const auto& [output, answer, same] : cases) {
    INFO(output << " against " << answer);
    CHECK(rule(output, answer) == same);
  }
}

}  // namespace

TEST_CASE("decimal lines are equal as text or as exact numbers") {
  check_rule(same_decimal_lines, {{"\n a b \r\nc\n\n", "a b\nc", true},
                                  {"a  b", "a b", false},
                                  {"a\n\nb", "a\nb", false},
                                  {"1.50  -0 1e3", "1.5 0.0 +1000", true},
                                  {"50000000000000001", "5e16", false},
                                  {"1 2", "1\n2", false},
                                  {"1", "1 2", false},
                                  {"x 1.0", "x 1", false},
                                  {".", "0", false},
                                  {"1e", "1", false},
                                  {"", "0", false},
                                  {"", "\n", true}});
}

TEST_CASE("line sets forgive order, repeats and rounding") {
  check_rule(same_line_sets, {{"b a\n\nc\nc", "c\na b", true},
                              {"a\nb", "a b", false},
                              {"a", "a\nb", false},
                              {"a\nb", "a", false},
                              {"1000001", "1000000", true},
                              {"0.3334 -0.0001", "0.3333 0", true},
                              {"0.334", "0.333", false},
                              {"yes", "YES", false},
                              {"", "0", false}});
}

TEST_CASE("JSON values are equal as in Python") {
  check_rule(same_json, {{"[1.0, true, \"\\u00e9\\ud83d\\ude00\"]\n", "[1,1,\"é😀\"]", true},
                         {R"({"b": [], "a": null})", R"({"a":null,"b":[]})", true},
                         {R"({"a": 1})", R"({"b": 1})", false},
                         {"0.1", "0.10000000000000000001", true},
                         {"0.30000000000000004", "0.3", false},
                         {"1e+22", "10000000000000000000000", true},
                         {"1e+23", "100000000000000000000000", false},
                         {"100000000000000000000001", "100000000000000000000000", false},
                         {"\"1\"", "1", false},
                         {"null", "0", false},
                         {"[1]", "[1,1]", false},
                         {"[1", "[1]", false},
                         {"[1,]", "[1]", false},
                         {"1 1", "1", false},
                         {"", "null", false},
                         {"1", "[1]", false}});
  check_rule(same_wrapped_json, {{"1", "[1]", true}, {"[1]", "[1]", true}, {"1", "[1, 2]", false}});
  const std::string deep = std::string(5000, '[') + std::string(5000, ']');
  CHECK_FALSE(same_json("[" + deep + "]", deep));
}
