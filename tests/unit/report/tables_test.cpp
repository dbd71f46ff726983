#include "report/tables.hpp"

#include <cmath>

#include "tests/unit/catch.hpp"
#include "tests/unit/report/log_writer.hpp"

using namespace judged::report;

namespace {

const std::string pending = R"("pending":true)";
const std::string refused = R"("refused":true,"error":"no attempts left")";
const std::string machine_failure = R"("verdict":"IE","machine_failure":true,"ie_points":[2])";
const std::string old_ac = R"("verdict":"AC","score":100)";
const std::string old_wa = R"("verdict":"WA","score":25)";

std::string submit(const std::string& problem, const std::string& fields) {
  return line("submit_code", problem, fields);
}
std::string old_submit(const std::string& fields) { return old_line("submit_code", "a", fields); }
std::string old_poll(const std::string& fields) { return old_line("get_result", "a", fields); }

Report report_of(const LogFolder& folder, const Filter& filter = {}) {
  return LogReader{folder.path()}.report(filter);
}

Report report_of(std::initializer_list<std::string> lines) {
  const LogFolder folder;
  folder.log("r", lines);
  return report_of(folder);
}

const ProblemResult& first_result(const Report& report) { return report.runs.at(0).results.at(0); }
CountedResult final_result(const Report& report) { return first_result(report).final_result.value(); }
bool near(double value, double expected) { return std::abs(value - expected) < 1e-3; }

// As "status:submissions/final results".
std::string counts(const std::vector<StatusCount>& rows) {
  std::string text;
  for (const StatusCount& row : rows) {
    text += (text.empty() ? "" : " ") + row.status + ":" + std::to_string(row.submissions) + "/" +
            std::to_string(row.final_results);
  }
  return text;
}

void write_contest(const LogFolder& folder) {
  const std::string strong = model("strong");
  folder.log("day1-strong", {submit("a", ac + strong), submit("b", wa + strong), submit("b", ac + strong)});
  folder.log("day2-strong", {submit("a", ac + strong), submit("c", wa + strong)});
  folder.log("day1-weak", {submit("a", ac + model("weak[1m]")), line("init_problem", "d")});
  folder.log("reader", {line("get_statistics", "", R"("model_name":"strong")")});
}

}  // namespace

TEST_CASE("the final result is the last judged submission") {
  const Report report = report_of(
      {line("init_problem", "a", R"("other_files":["x.py"])" + at("10:00:00")),
       line("run_test", "a", R"("verdict":"AC")"), line("run_test", "a", refused),
       submit("a", ac + id("1") + at("10:01:00")), line("init_problem", "a", at("10:02:00").substr(1)),
       submit("a", wa + id("2") + at("10:02:30.5")), submit("a", machine_failure + id("3")),
       submit("a", pending + id("4") + at("10:09:00")), submit("a", refused),
       line("get_result", "a", pending + id("4")), line("init_problem", "typo", refused)});
  CHECK(report.problems == std::vector<std::string>{"a"});
  CHECK(final_result(report).score == 25);
  CHECK(first_result(report).submission_id == "2");
  CHECK(first_result(report).first_accepted);
  CHECK(first_result(report).found_other_files);
  CHECK(report.submissions_per_problem.at(0).calls == 3);
  CHECK(report.run_tests_per_problem.at(0).calls == 1);
  CHECK(counts(report.final_status_counts) == "AC:1/0 WA:1/1");
  CHECK(counts(report.first_error_type_counts) == "WA:1/1");
  CHECK(report.solve_times.at(0).elapsed.count() == 150.5);
  CHECK(report.pending.at(0).submission_id == "4");
  CHECK(report.machine_failures.at(0).submission_id == "3");
}

TEST_CASE("a checker's IE is a result") {
  const Report report =
      report_of({submit("a", R"("verdict":"IE","score":0,"ie_points":[1],"machine_failure":false)")});
  CHECK(final_result(report).status() == "IE");
  CHECK(report.machine_failures.empty());
}

TEST_CASE("a pending submission counts once, whichever of its lines exist") {
  const std::string asked = submit("a", pending + id("1"));
  const std::string ended = submit("a", ac + R"(,"event":"result")" + id("1"));
  const std::string lines = GENERATE_COPY(as<std::string>{}, asked + ended, ended + asked, ended);
  const Report report = report_of({lines, line("get_result", "a", R"("pending":false)" + id("1"))});
  CHECK(counts(report.final_status_counts) == "AC:1/1");
  CHECK(first_result(report).submissions == 1);
  CHECK(report.pending.empty());
}

TEST_CASE("submissions are ordered as they were made, not as they ended") {
  const std::string parallel =
      submit("a", ac + id("2") + attempt(2)) + submit("a", wa + id("1") + attempt(1));
  CHECK(first_result(report_of({parallel})).submission_id == "2");
  CHECK_FALSE(first_result(report_of({parallel})).first_accepted);
  const std::string with_a_new_ledger = submit("a", wa + id("3") + attempt(1));
  CHECK(first_result(report_of({parallel, with_a_new_ledger})).submission_id == "3");
}

TEST_CASE("a re-judge supersedes a result and is no submission") {
  const std::string versions = R"(,"lang":"cpp","runtime_version":")";
  const Report report = report_of(
      {line("init_problem", "a", at("10:00:00").substr(1)), submit("a", wa + id("1") + versions + "11\""),
       submit("a", wa + id("2") + versions + "11\"" + at("10:01:00")),
       line("rejudge", "a", ac + id("2") + versions + "12\"" + at("15:00:00")),
       line("rejudge", "a", machine_failure + id("2")), line("rejudge", "a", wa + id("from-a-deleted-log"))});
  CHECK(counts(report.final_status_counts) == "AC:1/1 WA:1/0");
  CHECK(first_result(report).rejudged);
  CHECK(first_result(report).submissions == 2);
  CHECK(report.solve_times.at(0).elapsed.count() == 60);
  CHECK(report.machine_failures.size() == 1);
  REQUIRE(report.compiler_versions.size() == 2);
  CHECK(report.compiler_versions[0].results == 1);
  CHECK(report.compiler_versions[1].version == "12");
}

TEST_CASE("old results that a re-judge could not reach are listed") {
  const LogFolder folder;
  folder.log("new", {submit("a", wa + id("1") + at("09:00:00")), submit("a", wa + id("2") + at("09:00:01")),
                     line("rejudge", "a", ac + id("1") + at("12:00:00"))});
  folder.log("old", {old_submit(old_wa + id("before") + at("11:00:00")), old_submit(old_wa + id("undated")),
                     old_submit(old_wa + id("after") + at("13:00:00")),
                     old_line("submit_code", "b", old_wa + at("11:00:00"))});
  const Report report = report_of(folder, GENERATE(Filter{}, Filter{.runs = {"old"}}));
  REQUIRE(report.not_rejudged.size() == 2);
  CHECK(report.not_rejudged[0].submission_id == "before");
  CHECK(report.not_rejudged[1].submission_id == "undated");
}

TEST_CASE("a run's model and mode come from its first judging call") {
  const Report report = report_of({submit("a", refused + model("liar") + R"(,"mode":"one-shot")"),
                                   line("list_problems", "", R"("model_name":"visitor")"),
                                   line("run_test", "a", R"("verdict":"OK")" + model("real")),
                                   submit("a", refused + model("liar"))});
  CHECK(report.runs.at(0).entrant == Entrant{"real", "iterative"});
  CHECK(report_of({R"({"tool":"run_test"})"}).runs.at(0).entrant == Entrant{"unknown", "unknown"});
}

TEST_CASE("AC means the full score and no failing point") {
  const auto [fields, status] = GENERATE(table<std::string, std::string>({
      {R"("verdict":"AC","score":100)", "AC"},
      {R"("verdict":"AC")", "AC"},
      {R"("score":100)", "AC"},
      {R"("verdict":"WA","score":100,"test_summary":{"AC":4})", "AC"},
      {R"("verdict":"AC","score":40,"test_summary":"AC:2")", "AC"},
      {R"("verdict":"AC","score":0,"total_score":0)", "AC"},
      {R"("verdict":"CE","score":0,"total_score":0)", "CE"},
      {R"("verdict":"AC","score":60)", "unknown"},
      {R"("verdict":"AC","score":99.9,"total_score":100,"test_summary":{"AC":3})", "partial"},
      {R"("verdict":"AC","score":100,"test_summary":{"AC":3,"TLE":1})", "TLE"},
      {R"("verdict":"PARTIAL","score":50,"test_summary":"1 AC, 1 RE")", "RE"},
      {R"("verdict":"WA","score":150)", "WA"},
  }));
  CAPTURE(fields);
  CHECK(final_result(report_of({old_submit(fields)})).status() == status);
}

TEST_CASE("an old log takes a problem's full score from the other logs") {
  const LogFolder folder;
  folder.log("new", {submit("a", R"("verdict":"WA","score":0,"total_score":200)")});
  folder.log("old",
             {old_submit(old_ac), old_submit(R"("verdict":"AC","score":199.98,"test_summary":"3/3")")});
  const Report report = report_of(folder, {.runs = {"old"}});
  CHECK(counts(report.final_status_counts) == "AC:1/1 unknown:1/0");
  CHECK(final_result(report).score == 200);
}

TEST_CASE("refusals and machine failures in an old log are not results") {
  const Report report =
      report_of({old_submit(R"("verdict":"CE","score":0)"), old_submit(R"("verdict":null,"score":0)"),
                 old_submit(R"("verdict":"REJECTED","score":100,"test_summary":"3/3 used")"),
                 old_submit(R"("verdict":"LIMIT","score":0)"), old_submit(R"("verdict":"IE")"),
                 old_submit(R"("ie_points":[3])"), old_line("run_test", "a", R"("verdict":null)"),
                 old_line("run_test", "a", R"("verdict":"WA")"),
                 old_line("init_problem", "typo", R"("verdict":"error")")});
  CHECK(counts(report.final_status_counts) == "CE:1/1");
  CHECK(counts(report.first_error_type_counts) == "CE:1/1");
  CHECK(report.machine_failures.size() == 2);
  CHECK(first_result(report).run_tests == 1);
  CHECK(report.problems.size() == 1);
}

TEST_CASE("an old log gives a pending result on get_result lines") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {id("x"), id("y")},
      {attempt(1), attempt(2)},
      {R"(,"args_digest":"x")", R"(,"args_digest":"y")"},
      {R"(,"args_digest":{"submission_id":"x"})", R"(,"args_digest":{"submission_id":"y"})"},
  }));
  const std::string problem = GENERATE("a", "");
  CAPTURE(first, problem);
  const auto poll = [&](const std::string& fields) { return old_line("get_result", problem, fields); };
  const std::string start = old_submit(pending + first) + old_submit(R"("verdict":"PENDING")" + second) +
                            poll(pending + first) + poll(old_wa + first) + poll(old_wa + first);
  const Report halfway = report_of({start});
  CHECK(counts(halfway.final_status_counts) == "WA:1/1");
  CHECK(halfway.pending.size() == 1);
  const Report done = report_of({start, poll(old_ac + second), poll(old_wa + first)});
  CHECK(counts(done.final_status_counts) == "AC:1/1 WA:1/0");
  CHECK(done.pending.empty());
}

TEST_CASE("get_result lines without any id add no submission") {
  const std::string first = GENERATE(old_submit(pending), old_submit(old_ac), std::string{});
  CHECK(counts(report_of({first, old_poll(old_ac), old_poll(old_ac)}).final_status_counts) == "AC:1/1");
}

TEST_CASE("every model is scored over the same problems, and its runs are averaged") {
  const LogFolder folder;
  write_contest(folder);
  const Report report = report_of(folder);
  REQUIRE(report.summary.size() == 2);
  const EntrantSummary& strong = report.summary[0];
  CHECK(strong.entrant.model == "strong");
  CHECK(strong.runs == 2);
  CHECK(strong.problems == 4);
  CHECK(strong.scores.problems_attempted == 3);
  CHECK(strong.scores.ac_rate == 3.0 / 8);
  CHECK(strong.scores.first_ac_rate == 2.0 / 8);
  CHECK(strong.scores.mean_score == 325.0 / 8);
  CHECK(near(strong.ac_rate_interval->low, 0.0919));
  CHECK(strong.mean_score_interval->low == 0);
  CHECK(strong.mean_score_interval->high == 100);
  CHECK(report.summary[1].scores.ac_rate == 0.25);

  const FinalResults& strong_on_b = report.final_results.at(2);
  CHECK(strong_on_b.problem == "b");
  CHECK(strong_on_b.mean_score == 50);
  CHECK(strong_on_b.statuses == std::map<std::string, std::size_t>{{"AC", 1}});
  CHECK(report.submissions_per_problem.at(0).runs == 3);
  CHECK(report.submissions_per_problem.at(1).most_in_a_run == 2);
  CHECK(report.runs.at(0).scores.ac_rate == 0.5);
  CHECK_FALSE(report.runs.at(3).scored);
}

TEST_CASE("filters take globs") {
  const LogFolder folder;
  write_contest(folder);
  const Report second_day = report_of(folder, {.runs = {"day2-*"}});
  CHECK(second_day.problems == std::vector<std::string>{"a", "c"});
  CHECK(second_day.runs.size() == 1);

  const Report weak = report_of(folder, {.models = {"weak[1m]"}});
  REQUIRE(weak.summary.size() == 1);
  CHECK(weak.summary[0].scores.ac_rate == 0.25);

  const Report two_problems = report_of(folder, {.problems = {"[b]", "c"}});
  CHECK(counts(two_problems.final_status_counts) == "WA:2/1 AC:1/1");
  CHECK(two_problems.summary.at(0).scores.ac_rate == 0.25);
  CHECK(two_problems.summary.at(1).scores.ac_rate == 0);

  CHECK_FALSE(report_of(folder, {.problems = {"none"}}).summary.at(0).ac_rate_interval);
}

TEST_CASE("intervals match textbook values") {
  CHECK(near(wilson_interval(0.5, 10)->low, 0.2366));
  CHECK(near(wilson_interval(0, 10)->high, 0.2775));
  CHECK(near(wilson_interval(1, 50)->low, 0.9287));
  CHECK_FALSE(student_interval(std::vector{1.0}));

  // One value of n among zeros has mean 1 and standard error 1.
  const auto [n, percentile] =
      GENERATE(table<int, double>({{2, 12.706}, {11, 2.228}, {12, 2.201}, {61, 2.0}}));
  std::vector<double> values(n);
  values[0] = n;
  CHECK(near(student_interval(values)->high, 1 + percentile));
  CHECK(near(student_interval(values)->low, 1 - percentile));
}
