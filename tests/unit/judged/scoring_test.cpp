#include "judged/graders/scoring.hpp"

#include "base/json.hpp"
#include "judged/bank/entry_parts.hpp"
#include "tests/unit/catch.hpp"

using namespace judged;

namespace {

// A letter for each test: passed, half earned, wrong or too slow.
Result scored(const std::string& entry, std::string_view outcomes) {
  const Json json = parse_json(entry);
  Fields fields{json};
  Problem problem{.stop_at_first_failure = json.contains("stop_at_first_failure"),
                  .tests = std::vector<Test>(outcomes.size())};
  read_groups(fields, problem);
  Result result{.total_score = problem.total_score};
  for (const char letter : outcomes) {
    const double worth = problem.tests[result.tests.size()].worth;
    result.tests.push_back({.verdict = letter == '+'   ? Verdict::AC
                                       : letter == 'T' ? Verdict::TLE
                                                       : Verdict::WA,
                            .score = letter == '+'   ? worth
                                     : letter == 'h' ? worth / 2
                                                     : 0});
  }
  score(result, problem, {Verdict::RE, Verdict::TLE, Verdict::WA});
  return result;
}

}  // namespace

TEST_CASE("full marks are exact, and the priority picks the final status") {
  const Result full = scored(R"({"total_score": 0.7})", std::string(49, '+'));
  CHECK((full.score == 0.7 && full.verdict == Verdict::AC));
  const Result half = scored("{}", "-+T+");
  CHECK((half.score == 50 && half.verdict == Verdict::TLE && half.tests[1].score == 25));
}

TEST_CASE("a group's scoring combines its tests") {
  const auto [scoring, outcomes, wanted] =
      GENERATE(table<std::string, std::string, double>({{"sum", "+h-+", 25},
                                                        {"min", "+h++", 20},
                                                        {"min", "+h-+", 0},
                                                        {"max", "-h--", 20},
                                                        {"all", "+h++", 0},
                                                        {"all", "++++", 40}}));
  CHECK(scored(R"({"groups": [{"tests": "1-4", "score": 40, "scoring": ")" + scoring + R"("}]})", outcomes)
            .score == wanted);
}

TEST_CASE("dependencies carry on through a group") {
  const std::string chain =
      R"({"groups": [{"tests": 1, "score": 1}, {"tests": [2], "score": 2, "depends_on": [1]},
    {"tests": "3", "score": 4, "depends_on": ["2"]}, {"tests": "4,5", "test_scores": [8, 16]}]})";
  CHECK(scored(chain, "-+++-").score == 8);
  CHECK(scored(chain, "+++-+").score == 23);
}

TEST_CASE("tests after a stop are skipped even if they ran") {
  const Result stopped = scored(R"({"stop_at_first_failure": true})", "+-T+");
  CHECK((stopped.score == 25 && stopped.verdict == Verdict::WA &&
         stopped.tests[3].verdict == Verdict::SKIPPED));
  CHECK(
      scored(
          R"({"groups": [{"tests": "1-2", "score": 2, "stop_at_first_failure": true}, {"tests": 3, "score": 4}]})",
          "-++")
          .score == 4);
}

TEST_CASE("groups that could be misread are refused") {
  const auto [groups, word] = GENERATE(
      table<std::string, std::string>({{R"({"tests": "1", "score": 1})", "test 2 is in none"},
                                       {R"({"tests": "1-2,2", "score": 1})", "twice"},
                                       {R"({"tests": "1-3", "score": 1})", "from 1 to 2"},
                                       {R"({"tests": "1-2"})", "score"},
                                       {R"({"tests": "1-2", "score": 1, "depends_on": ["1"]})", "earlier"},
                                       {R"({"tests": "1-2", "score": 1, "scorign": "min"})", "scorign"}}));
  CHECK_THROWS_WITH(scored(R"({"groups": [)" + groups + "]}", "++"),
                    Catch::Matchers::Predicate<std::string>([wanted = word](const std::string& message) {
                      return message.find(wanted) != std::string::npos;
                    }));
}
