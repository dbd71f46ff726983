// CodeContests and open-r1/codeforces: whole programs, in any language.
#include "judgectl/benchmarks/benchmark.hpp"

namespace judged::ctl {
namespace {

packages::Draft contest_draft(const std::string& checker, double seconds, double memory_kb) {
  packages::Draft draft =
      draft_under("", checker, seconds, static_cast<int>(std::min<double>(memory_kb, roomy_memory_kb)));
  draft.entry["compiler_options"] = split("-O2 -std=c++17 -DONLINE_JUDGE -static");
  return draft;
}

void use_files(packages::Draft& draft, const std::string& input, const std::string& output) {
  if (input.empty() && output.empty()) return;
  draft.entry.update({{"io_mode", "file"}, {"input_file", input}, {"output_file", output}});
}

// From a struct of two lists.
void add_paired_tests(std::vector<packages::TestFiles>& tests, const Row& row, const std::string& key) {
  if (!row.has(key)) return;
  const Row lists{row.raw(key)};
  Words inputs = lists.texts("input");
  Words outputs = lists.texts("output");
  if (inputs.size() != outputs.size()) throw BadRow{in_quotes(key) + " must have as many inputs as outputs"};
  for (std::size_t index = 0; index < inputs.size(); ++index)
    tests.push_back({std::move(inputs[index]), std::move(outputs[index])});
}

Task read_codecontests_task(const Row& row) {
  const Row time{row.has("time_limit") ? row.raw("time_limit") : "{}"};
  const double seconds = time.number("seconds") + time.number("nanos") / 1e9;
  const double memory_kb = row.number("memory_limit_bytes") / 1024;
  packages::Draft draft =
      contest_draft("close_tokens", seconds > 0 ? seconds : 10, memory_kb > 0 ? memory_kb : 288 << 10);
  use_files(draft, row.text_or_empty("input_file"), row.text_or_empty("output_file"));
  draft.entry["name"] = row.text("name");
  draft.statement = row.text_or_empty("description") + "\n";
  add_paired_tests(draft.samples, row, "public_tests");
  draft.tests = draft.samples;
  for (const char* key : {"private_tests", "generated_tests"}) add_paired_tests(draft.tests, row, key);
  return {std::move(draft)};
}

// From a list of structs.
std::vector<packages::TestFiles> listed_tests(const Row& row, const std::string& key) {
  std::vector<packages::TestFiles> tests;
  for (const std::string_view item : raw_json::items(row.has(key) ? row.raw(key) : "[]"))
    tests.push_back({Row{item}.text("input"), Row{item}.text("output")});
  return tests;
}

// Calls one of open-r1's checkers as its grader does, and answers by testlib's convention. They reject a
// malformed output by crashing, and one that uses up their time or memory is wrong too.
constexpr std::string_view open_r1_checker_adapter = R"(
import contextlib, io, os, resource, signal, sys

def without_empty_lines(path, copy):
    with open(path, "rb") as given, open(copy, "wb") as kept:
        kept.writelines(line.rstrip(b"\n") + b"\n" for line in given if line != b"\n")
    return copy

given, output, answer = sys.argv[1:4]
sys.argv[1:] = given, without_empty_lines(answer, "/tmp/answer"), without_empty_lines(output, "/tmp/output")
code = compile(CHECKER, "checker.py", "exec")
signal.signal(signal.SIGPROF, lambda *_: os._exit(1))
signal.setitimer(signal.ITIMER_PROF, 9)
resource.setrlimit(resource.RLIMIT_DATA, (750 << 20, 750 << 20))
printed = io.StringIO()
try:
    with contextlib.redirect_stdout(printed):
        exec(code, {"__name__": "__main__"})
except ModuleNotFoundError:
    raise
except BaseException as error:
    if not isinstance(error, SystemExit) or error.code:
        sys.exit(f"The checker raised {type(error).__name__}.")
sys.exit(0 if printed.getvalue().strip() in ("1", "100") else "The checker rejected it.")
)";

std::string codeforces_statement(const Row& row) {
  std::string statement = row.text_or_empty("description") + "\n";
  for (const auto& [key, title] :
       {std::pair{"input_format", "Input"}, {"output_format", "Output"}, {"note", "Note"}}) {
    if (!row.text_or_empty(key).empty())
      statement += std::string{"\n## "} + title + "\n\n" + row.text(key) + "\n";
  }
  return statement;
}

Task read_codeforces_task(const Row& row) {
  if (!row.text_or_empty("interaction_format").empty()) return {};  // the set has no interactors
  const double seconds = row.number("time_limit");
  const double memory_kb = row.number("memory_limit") * 1024;
  if (seconds == 0 || memory_kb == 0) throw BadRow{"it needs a time_limit and a memory_limit"};
  packages::Draft draft = contest_draft("yes_no_tokens", seconds, memory_kb);
  if (row.text_or_empty("input_mode") == "file") use_files(draft, "input.txt", "output.txt");
  if (const std::string checker = row.text_or_empty("generated_checker"); !trim(checker).empty()) {
    draft.files[python_checker_path] = "CHECKER = " + to_text(checker) + std::string{open_r1_checker_adapter};
    draft.entry["checker"] = {{"type", "custom"}, {"source", python_checker_path}, {"convention", "testlib"}};
  }
  if (!row.text_or_empty("title").empty()) draft.entry["name"] = row.text("title");
  draft.statement = codeforces_statement(row);
  draft.samples = listed_tests(row, "examples");
  draft.tests = listed_tests(row, "official_tests");
  return {std::move(draft)};
}

std::size_t generated_tests_of(const Row& row) {
  const bool is_partial = row.has("official_tests_complete") && row.raw("official_tests_complete") == "false";
  return static_cast<std::size_t>(std::clamp(row.number("generated_tests"), is_partial ? 1.0 : 0.0, 1e9));
}

}  // namespace

std::vector<Benchmark> contest_sets() {
  return {{.name = "CodeContests",
           .id_key = "name",
           .telling_keys = {"name", "public_tests", "private_tests"},
           .read = read_codecontests_task,
           .test_keys = "generated_tests input_file",
           .repeats = Benchmark::Repeats::numbered,
           .takes_any_language = true},
          {.name = "Codeforces",
           .id_key = "id",
           .telling_keys = {"id", "contest_id", "input_mode"},
           .read = read_codeforces_task,
           .test_keys = "official_tests official_tests_complete generated_tests input_format input_mode",
           .repeats = Benchmark::Repeats::merged,
           .takes_any_language = true,
           .further_tests_wanted = generated_tests_of}};
}

}  // namespace judged::ctl
