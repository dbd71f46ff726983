#include <sys/fsuid.h>

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <functional>
#include <utility>

#include "report/report.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/report/log_writer.hpp"

using namespace judged::report;
using namespace std::chrono_literals;

TEST_CASE("timestamps are read with any zone and fraction") {
  const Time noon = std::chrono::sys_days{2024y / 2 / 29} + 12h;
  CHECK(parse_timestamp("2024-02-29T12:00:00Z") == noon);
  CHECK(parse_timestamp("2024-02-29 20:00:00+08:00") == noon);
  CHECK(parse_timestamp("2024-02-29T08:30:00.5-0330") == noon + 500ms);
  CHECK(parse_timestamp("2024-03-01T01:00:00.123456+13") == noon + 123ms);
  CHECK(parse_timestamp("2024-02-29t12:00:00,0999999999999z") == noon + 99ms);
  CHECK(parse_timestamp("2024-02-29T11:59:60Z") == noon);
  CHECK(format_timestamp(noon + 61'999ms) == "2024-02-29T12:01:01Z");
  for (const char* bad : {"", "noon", "2024-02-29", "2023-02-29T12:00:00Z", "2024-02-29T24:00:00Z",
                          "2024-02-29T12:00:0", "2024-02-29T12:00:00+8", "2024-02-29T12:00:00Zoo",
                          "2024-2-29T12:00:00.0Z", "2024-02-29T12:00:005Z"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_timestamp(bad));
  }
}

TEST_CASE("a timestamp without a zone is local") {
  ::setenv("TZ", "CST-8", 1);
  ::tzset();
  CHECK(parse_timestamp("2024-02-29T20:00:00.250") == parse_timestamp("2024-02-29T12:00:00.250Z"));
}

TEST_CASE("test_summary is understood as an object or a string") {
  struct Case {
    std::string json;
    bool all_passed;
    bool failing;
    std::string gravest;
  };
  for (const Case& one : std::initializer_list<Case>{
           {R"({"AC":4,"WA":0})", true, false, ""},
           {R"({"AC":1,"WA":2,"TLE":1})", false, true, "TLE"},
           {R"({"WA":[0]})", false, true, "WA"},
           {R"({"passed":3,"total":4})", false, true, ""},
           {R"({"total":4,"passed":4})", true, false, ""},
           {R"({"1":"AC","2":"RE"})", false, true, "RE"},
           {R"("AC:4 WA:0")", true, false, ""},
           {R"("4 AC, 0 WA")", true, false, ""},
           {R"("0 RE, 3 AC, 1 WA")", false, true, "WA"},
           {R"("AC×3，MLE×1")", false, true, "MLE"},
           {R"("3/4 passed")", false, true, ""},
           {R"("AC 10/10")", true, false, ""},
           {R"("REJECTED")", false, false, ""},
           {"null", false, false, ""},
       }) {
    CAPTURE(one.json);
    const auto parsed = parse_log_line(old_line("submit_code", "a", R"("test_summary":)" + one.json));
    REQUIRE(parsed);
    CHECK(parsed->test_summary.all_passed() == one.all_passed);
    CHECK(parsed->test_summary.has_failing_point() == one.failing);
    CHECK(parsed->test_summary.gravest_failure() == judged_verdict(one.gravest));
  }
}

TEST_CASE("nested fields and fields of another type are not taken") {
  const auto parsed = parse_log_line(R"({"tool":"submit_code","score":"9%","verdict":["AC"],"ts":5,)"
                                     R"("args_digest":{"tool":"x","score":7,"refused":true}})");
  REQUIRE(parsed);
  CHECK(parsed->tool == "submit_code");
  CHECK_FALSE(parsed->has_verdict_or_remark());
  CHECK_FALSE((parsed->score || parsed->time || parsed->refused));
}

TEST_CASE("unreadable lines are counted and the rest are used") {
  const LogFolder folder;
  const std::string good = line("run_test", "a");
  folder.log("r", {"\xEF\xBB\xBF", good, "\r\n  \n", "not json\n", "[1]\n", "7\n", "{}\n",
                   good.substr(0, good.size() - 1) + "\r\n", line("run_test", "\xFF"),
                   line("run_test", "a", R"("x":)" + std::string(100'000, '[')),
                   line("run_test", std::string(5 << 20, 'a')),
                   line("run_test", "a", R"("error":")" + std::string(200'000, 'e') + '"'), good,
                   good.substr(0, 30)});
  const Report report = folder.report();
  CHECK(report.problems.size() == 1);
  CHECK(report.runs.at(0).run_tests == 4);
  CHECK(report.damaged_logs.at(0).unreadable_lines == 8);
  CHECK(report.damaged_logs.at(0).first_unreadable_line == 4);
}

TEST_CASE("only logs directly in the folder count") {
  const LogFolder folder;
  const std::string text = line("run_test", "a");
  folder.write("实验.1.jsonl", text.substr(0, text.size() - 1));
  for (const char* name : {"archive/old.jsonl", "folder.jsonl/inner.jsonl", "copy.jsonl.bak"}) {
    folder.write(name, text);
  }
  folder.write("empty.jsonl", "");
  const Report report = folder.report();
  REQUIRE(report.runs.size() == 1);
  CHECK(report.runs[0].run == "实验.1");
  CHECK(report.damaged_logs.empty());
  CHECK(folder.report("archive/old").runs.empty());
  CHECK(
      contains(error_of([&] { LogReader{folder.path() / "empty.jsonl"}.report(); }), "list the run logs in"));
}

TEST_CASE("a reader that has seen a log reports as a new one does, however the log changes") {
  const LogFolder folder;
  const auto file = folder.path() / "r.jsonl";
  const std::string first = line("submit_code", "a", R"("pending":true)" + id("1") + attempt(2));
  const std::string others = line("submit_code", "a", wa + id("2") + attempt(1)) + "junk\n" +
                             line("run_test", "a", R"("error":")" + std::string(2000, 'e') + '"');
  const std::string result = line("submit_code", "a", ac + id("1"));
  const auto append = [&](const std::string& text) { std::ofstream{file, std::ios::app} << text; };
  const std::vector<std::function<void()>> changes{
      [&] { append(first + others); },
      [&] { append(result.substr(0, 20)); },
      [&] { append(result.substr(20)); },
      [&] { append(line("rejudge", "a", wa + id("1")) + "junk\n"); },
      [&] {
        folder.log("r", {first, others});
      },
      [&] {
        folder.log("r", {result, others, others});
      },
      [&] {
        folder.log("new", {judged::replace_all(result, R"("a")", R"("b")"), others, others, first});
        std::filesystem::rename(folder.path() / "new.jsonl", file);
      },
      [&] { std::filesystem::remove(file); }};
  LogReader reader{folder.path()};
  std::string before = whole_json(reader.report());
  for (const auto& change : changes) {
    change();
    const std::string after = whole_json(reader.report());
    CHECK(after == whole_json(folder.report()));
    CHECK(after != std::exchange(before, after));
  }
}

TEST_CASE("a log that cannot be read is reported beside the others") {
  const LogFolder folder;
  folder.log("good", {line("run_test", "a")});
  folder.log("bad", {line("run_test", "a")});
  namespace fs = std::filesystem;
  fs::permissions(folder.path(), fs::perms::all);
  fs::permissions(folder.path() / "good.jsonl", fs::perms::all);
  fs::permissions(folder.path() / "bad.jsonl", fs::perms::none);
  // Root reads any file, so it reads as nobody. For other users the call changes nothing.
  const int user = ::setfsuid(65534);
  const Report report = folder.report();
  ::setfsuid(user);
  CHECK(report.runs.size() == 1);
  CHECK(report.damaged_logs.at(0).run == "bad");
  CHECK_FALSE(report.damaged_logs.at(0).error.empty());
}
