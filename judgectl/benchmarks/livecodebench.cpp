#include "judgectl/benchmarks/benchmark.hpp"
#include "judgectl/benchmarks/packed_text.hpp"

namespace judged::ctl {
namespace {

void add_livecodebench_tests(std::vector<packages::TestFiles>& tests, std::string list,
                             const std::string& function) {
  if (trim(list).empty()) return;
  if (!trim(list).starts_with('[')) list = unpacked_text(list);
  for (const std::string_view item : raw_json::items(list)) {
    const Row test{item};
    if (!function.empty()) {
      // Unless it is told so, the harness turns a first argument's keys into integers, as APPS does.
      const std::string arguments = test.text("input");
      const char* remark = trim(arguments).starts_with('{') ? " text-keys" : "";
      tests.push_back(call_test(function + remark, arguments, test.text("output")));
    } else if (test.text_or_empty("testtype") == "functional") {
      throw BadRow{"a test is functional, but the metadata has no func_name"};
    } else {
      tests.push_back({test.text("input"), test.text("output")});
    }
  }
}

Task read_livecodebench_task(const Row& row) {
  const std::string metadata = row.has("metadata") ? row.unwrapped("metadata") : "";
  const std::string function = trim(metadata).empty() ? "" : Row{metadata}.text_or_empty("func_name");
  packages::Draft draft =
      function.empty() ? draft_under("script", "decimal_lines", 6) : draft_under("call", "json", 6);
  if (!row.text_or_empty("question_title").empty()) draft.entry["name"] = row.text("question_title");
  for (const char* note : {"platform", "difficulty", "contest_date"}) {
    if (row.has(note)) draft.entry[note] = row.unwrapped(note);
  }
  draft.statement =
      row.text_or_empty("question_content") + how_to_answer(function, row.text_or_empty("starter_code"));
  add_livecodebench_tests(draft.samples, row.unwrapped("public_test_cases"), function);
  draft.tests = draft.samples;
  add_livecodebench_tests(draft.tests, row.unwrapped("private_test_cases"), function);
  return {.draft = std::move(draft), .entry_point = function};
}

}  // namespace

std::vector<Benchmark> livecodebench() {
  return {{.name = "LiveCodeBench",
           .id_key = "question_id",
           .telling_keys = {"public_test_cases"},
           .read = read_livecodebench_task,
           .test_keys = "private_test_cases",
           .usual_breakdown = "difficulty"}};
}

}  // namespace judged::ctl
