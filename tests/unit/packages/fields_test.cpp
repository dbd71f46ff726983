#include "base/fields.hpp"

#include "base/json.hpp"
#include "tests/unit/catch.hpp"

namespace judged {

TEST_CASE("the typing decides what may stand in for a type") {
  const Json object =
      parse_json(R"({"digits": " 12", "number": 7, "yes": "Yes", "one": 1, "true": true, "test": {"a": 1}})");
  const Fields strict{object, Fields::Typing::strict};
  CHECK_THROWS_AS(strict.number("digits"), BadValue);
  CHECK_THROWS_AS(strict.text("number"), BadValue);
  CHECK_THROWS_AS(strict.texts("yes"), BadValue);
  CHECK_THROWS_AS(strict.flag("yes"), BadValue);
  CHECK_THROWS_AS(strict.choice("yes", {"yes"}), BadValue);

  const Fields loose{object};
  CHECK(loose.number("digits") == 12);
  CHECK(loose.text("number") == "7");
  CHECK(loose.texts("yes") == Words{"Yes"});
  CHECK(loose.flag("yes") == true);
  CHECK(loose.choice("yes", {"no", "yes"}) == "yes");
  CHECK_THROWS_AS(loose.flag("one"), BadValue);
  CHECK_THROWS_AS(loose.text("true"), BadValue);
  CHECK_THROWS_AS(loose.sections("test"), BadValue);

  const Fields untyped{object, Fields::Typing::untyped};
  CHECK(untyped.flag("one") == true);
  CHECK(untyped.text("true") == "true");
  CHECK(untyped.sections("test").at(0).number("a") == 1);
}

TEST_CASE("a value that does not fit is named by its path") {
  const Json object = parse_json(R"({"tests": [{}, {"input": "abc", "time": 0}]})");
  const Fields fields{object, Fields::Typing::strict};
  const Fields test = fields.required_sections("tests", 2).at(1);
  CHECK(test.required_view("input", 3).data() ==
        object["tests"][1]["input"].get_ptr<const std::string*>()->data());
  CHECK_THROWS_WITH(test.required_view("input", 2),
                    R"(tests[1].input must be a string of at most 2 bytes, not "abc")");
  CHECK_THROWS_WITH(test.number("time", 0.001, 1e9),
                    R"(tests[1].time must be a number from 0.001 to 1000000000, not "0")");
  CHECK_THROWS_WITH(test.required_choice("type", {"a", "b"}),
                    "tests[1].type is missing; it must be one of a, b");
  CHECK_THROWS_AS(fields.required_sections("tests", 1), BadValue);
  CHECK_THROWS_AS(fields.required_section("limits"), BadValue);
}

TEST_CASE("defaults fill in only the keys that are absent or null") {
  const Json object = parse_json(R"({"own": {"a": 1, "b": null}, "usual": {"a": 2, "b": 3, "c": "x"}})");
  const Fields fields{object};
  const Fields layered = fields.section("own").over(fields.section("usual"));
  CHECK(layered.number("a") == 1);
  CHECK(layered.number("b") == 3);
  CHECK_THROWS_WITH(layered.number("c"), R"(usual.c must be a number, not "x")");
}

}  // namespace judged
