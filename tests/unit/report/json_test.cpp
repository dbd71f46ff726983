#include "report/report.hpp"
#include "report/tables.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/report/log_writer.hpp"

using namespace judged;
using namespace judged::report;

namespace {

constexpr std::array sections{"submissions_per_problem",
                              "final_results",
                              "final_status_counts",
                              "first_error_type_counts",
                              "run_tests_per_problem",
                              "summary",
                              "runs",
                              "solve_times"};

std::string one_problem(const std::string& problem, const std::string& model_name) {
  return line("init_problem", problem, at("10:00:00").substr(1)) +
         line("submit_code", problem, wa + id("secret-" + problem) + model(model_name) + at("10:00:30"));
}

}  // namespace

TEST_CASE("an empty or missing folder gives an empty report") {
  const LogFolder folder;
  const Json json =
      statistics(LogReader{folder.path() / GENERATE(".", "absent")}.report(), min_statistics_bytes);
  for (const char* section : sections) CHECK(to_text(json.at(section)) == "[]");
  CHECK(json.at("totals").at("runs").get<int>() == 0);
  CHECK_FALSE(json.at("truncated").get<bool>());
}

TEST_CASE("statistics that fit are the whole report without submission ids") {
  const LogFolder folder;
  folder.log("r", {one_problem("a", std::string(200, 'm')), "torn"});
  Json whole = Json::parse(whole_json(folder.report()));
  CHECK(whole.at("totals").at("unreadable_lines").get<int>() == 1);
  CHECK(whole.at("solve_times").at(0).at("seconds").get<double>() == 30);
  CHECK(to_text(whole.at("summary").at(0).at("ac_rate_ci95")) == "[0.0,0.7935]");
  CHECK(whole.at("run_results").at(0).erase("submission_id") == 1);
  whole.update({{"truncated", false}, {"names_shortened", false}, {"omitted_rows", Json::object()}});
  CHECK(to_text(statistics(folder.report(), 20'000)) == to_text(whole));
}

TEST_CASE("statistics of one run show no other") {
  const LogFolder folder;
  folder.log("mine", {one_problem("a", "me")});
  folder.log("theirs", {one_problem("their-problem", "their-model"), "torn"});
  const std::string text = to_text(statistics(folder.report("mine"), 20'000));
  CHECK(contains(text, "mine"));
  CHECK_FALSE(contains(text, "their"));
}

TEST_CASE("statistics fit, keep every section and say what was cut") {
  const LogFolder folder;
  std::string long_name;
  for (int i = 0; i < 300; ++i) long_name += R"(模\u0001\")";
  for (int run = 0; run < 60; ++run) {
    std::string lines =
        line("submit_code", "a", R"("pending":true)" + model(long_name + std::to_string(run)));
    for (int problem = 0; problem < 10; ++problem)
      lines += one_problem(long_name + std::to_string(problem), "");
    folder.log("run\xFF" + std::to_string(run), {lines, "torn"});
  }
  const Json whole = Json::parse(whole_json(folder.report()));
  const auto max_bytes = GENERATE(as<std::size_t>{}, min_statistics_bytes, 1500, 20'000, 100'000);
  const Json json = statistics(folder.report(), max_bytes);

  CHECK(to_text(json).size() <= max_bytes);
  CHECK(json.at("truncated").get<bool>());
  CHECK(to_text(json.at("totals")) == to_text(whole.at("totals")));
  for (const char* section : sections) {
    CAPTURE(section);
    CHECK(json.at(section).size() + json.at("omitted_rows").value(section, 0U) == whole.at(section).size());
    if (max_bytes >= 20'000) CHECK_FALSE(json.at(section).empty());
  }
  if (max_bytes >= 20'000) {
    CHECK(to_text(json).size() > max_bytes * 9 / 10);
    CHECK(json.at("names_shortened").get<bool>());
    CHECK(to_text(json.at("summary").at(0).at("model")) != to_text(json.at("summary").at(1).at("model")));
  }
}

TEST_CASE("statistics refuse a size that cannot hold the sections") {
  const LogFolder folder;
  CHECK(contains(error_of([&] { statistics(folder.report(), 100); }), "allow at least 1024"));
}
