#include "judged/ledger/run_log.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

using namespace judged;

namespace {

Submission attempt(const std::string& name) {
  return {.id = name,
          .run = {"run", "model", "iterative"},
          .problem_id = "p",
          .lang = "cpp",
          .md5 = name,
          .source = {.code = std::string{"\0\xff", 2} + name}};
}

std::string refusal_of(Ledger& ledger, Submission submission) {
  return error_of([&] { ledger.accept(submission, 2); });
}

}  // namespace

TEST_CASE("the ledger keeps quotas, sources and verdicts when it is opened again") {
  const Scratch scratch;
  const auto file = scratch.path() / "ledger";
  {
    Ledger ledger{file};
    CHECK(refusal_of(ledger, attempt("one")).empty());
    CHECK(refusal_of(ledger, attempt("two")).empty());
    ledger.record(attempt("one"),
                  {Verdict::WA, 100.0 / 3, 100, {{Verdict::AC, Micros{5}, {7}, 100.0 / 3}, {Verdict::WA}}},
                  "line");
  }
  Ledger ledger{file};
  CHECK(contains(refusal_of(ledger, attempt("three")), "No submissions remain"));
  CHECK(contains(refusal_of(ledger, attempt("two")), "submission_id two"));
  CHECK(ledger.pending_ids() == std::vector<std::string>{"two"});
  CHECK(ledger.find_submission("two").value().source.code == attempt("two").source.code);
  const Result stored = ledger.latest_result("one").value();
  REQUIRE(stored.tests.size() == 2);
  CHECK((stored.tests[0].score == 100.0 / 3 && stored.tests[0].memory == Bytes{7} &&
         stored.tests[1].verdict == Verdict::WA));
}

TEST_CASE("a machine failure gives back the attempt and the code") {
  const Scratch scratch;
  Ledger ledger{scratch.path() / "ledger"};
  REQUIRE(refusal_of(ledger, attempt("one")).empty());
  ledger.record(attempt("one"), {.failure = Failure{}}, "line");
  CHECK(ledger.attempts("run", "p") == 0);
  Submission again = attempt("one");
  again.id = "again";
  CHECK(refusal_of(ledger, again).empty());
}

TEST_CASE("a ledger from a newer release is refused") {
  const Scratch scratch;
  Database{scratch.path() / "ledger"}.run_script("PRAGMA user_version = 999");
  CHECK(contains(error_of([&] { Ledger{scratch.path() / "ledger"}; }), "Upgrade judged"));
}

TEST_CASE("an owed line reaches the log once, whether or not a crash came after writing it") {
  const Scratch scratch;
  Ledger ledger{scratch.path() / "ledger"};
  REQUIRE(refusal_of(ledger, attempt("one")).empty());
  ledger.record(attempt("one"), {}, "result");
  const auto [before, after] = GENERATE(table<std::string, std::string>(
      {{"", "result\n"}, {"result\n", "result\n"}, {"res", "res\nresult\n"}}));
  const auto file = scratch.write("runs/run.jsonl", before);
  CHECK(RunLog{scratch.path() / "runs", ledger}.write_owed_lines());
  CHECK(read_file(file) == after);
  CHECK(ledger.owed_lines().empty());
}

TEST_CASE("a reset takes in what was logged and submitted while it prepared") {
  const Scratch scratch;
  Ledger ledger{scratch.path() / "ledger"};
  RunLog log{scratch.path() / "runs", ledger};
  const std::string mine = R"({"tool":"t","problem_id":"p"})";
  const std::string other = R"({"tool":"t","problem_id":"q","error":"p"})";
  const bool whole = GENERATE(true, false);
  int steps = 0;
  const auto archived =
      log.reset_run({"run", whole ? std::nullopt : std::optional{"p"}}, [&](const auto& step) {
        REQUIRE(refusal_of(ledger, attempt(std::to_string(++steps))).empty());
        log.append("run", mine);
        log.append("run", other);
        step();
      });
  CHECK(archived.submissions == 2);
  CHECK(archived.lines == (whole ? 4 : 2));
  const std::string moved = mine + "\n" + (whole ? other + "\n" : "");
  CHECK(read_file(archived.file) == moved + moved);
  CHECK(log.has_log("run") == !whole);
  if (!whole) CHECK(read_file(scratch.path() / "runs/run.jsonl") == other + "\n" + other + "\n");
  CHECK(refusal_of(ledger, attempt("later")).empty());
  CHECK(ledger.attempts("run", "p") == 1);
  CHECK((ledger.find_submission("2").value().archived && !ledger.find_submission("later").value().archived));
}

TEST_CASE("a reset archives the lines of a log that is a link") {
  const Scratch scratch;
  Ledger ledger{scratch.path() / "ledger"};
  scratch.write("runs/kept/lines", "one\ntwo\n");
  std::filesystem::create_symlink("kept/lines", scratch.path() / "runs/run.jsonl");
  RunLog log{scratch.path() / "runs", ledger};
  const auto archived = log.reset_run({"run", std::nullopt}, [](const auto& step) { step(); });
  CHECK(archived.lines == 2);
  CHECK(!is_symlink(archived.file));
  CHECK(read_file(archived.file) == "one\ntwo\n");
  CHECK(!log.has_log("run"));
}
