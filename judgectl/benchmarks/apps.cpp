#include "judgectl/benchmarks/benchmark.hpp"

namespace judged::ctl {
namespace {

// A string, or a list of lines.
std::string apps_stream(std::string_view value) {
  if (value.starts_with('"')) return raw_json::unquoted(value);
  if (!value.starts_with('[')) return std::string{value} + "\n";
  std::string text;
  for (const std::string_view line : raw_json::items(value))
    text += (line.starts_with('"') ? raw_json::unquoted(line) : std::string{line}) + "\n";
  return text;
}

packages::TestFiles apps_call(const std::string& function, std::string_view arguments,
                              std::string_view result) {
  Words lines;
  for (const std::string_view argument : raw_json::items(arguments)) lines.push_back(on_one_line(argument));
  return call_test(function, join(lines, "\n"), on_one_line(result));
}

// Its words between single spaces, with each heading such as "-----Sample Input-----" cut down to "input".
std::string with_plain_headings(std::string_view text) {
  std::string plain = " ";
  for (const std::string& word : split(text)) {
    const std::string bare = lower_case(join(split(word, "-:#*"), ""));
    if (bare == "sample" || bare == "example") continue;
    plain += (bare == "input" || bare == "output" ? bare : word) + " ";
  }
  return plain;
}

// The set does not mark its public tests: they are those that the question prints.
std::vector<packages::TestFiles> tests_shown_in(const std::string& question,
                                                const std::vector<packages::TestFiles>& tests) {
  std::string unclaimed = with_plain_headings(question);
  std::vector<packages::TestFiles> shown;
  for (const packages::TestFiles& test : tests) {
    const auto& input = std::get<std::string>(test.input);
    const auto& answer = std::get<std::string>(test.answer);
    if (input.size() + answer.size() > question.size()) continue;
    const std::string example =
        " input" + with_plain_headings(input) + "output" + with_plain_headings(answer);
    if (unclaimed.find(example) == std::string::npos) continue;
    unclaimed = replace_all(std::move(unclaimed), example, " ");
    shown.push_back(test);
  }
  return shown;
}

Task read_apps_task(const Row& row) {
  const std::string data = row.has("input_output") ? row.unwrapped("input_output") : "";
  const Row cases{trim(data).empty() ? std::string_view{"{}"} : data};
  if (!cases.has("inputs")) return {};
  const auto inputs = raw_json::items(cases.raw("inputs"));
  const auto outputs = raw_json::items(cases.raw("outputs"));
  if (inputs.size() != outputs.size()) return {};

  const std::string function = cases.text_or_empty("fn_name");
  Task task{function.empty() ? draft_under("script", "tokens", 4) : draft_under("call", "wrapped_json", 4)};
  task.entry_point = function;
  packages::Draft& draft = task.draft;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    draft.tests.push_back(function.empty()
                              ? packages::TestFiles{apps_stream(inputs[index]), apps_stream(outputs[index])}
                              : apps_call(function, inputs[index], outputs[index]));
  }
  const std::string question = row.text("question");
  draft.statement = question + how_to_answer(function, row.text_or_empty("starter_code"));
  if (row.has("difficulty")) draft.entry["difficulty"] = row.unwrapped("difficulty");
  if (function.empty()) {
    draft.samples = tests_shown_in(question, draft.tests);
    draft.entry["checker"] = {{"type", "tokens"}, {"absolute", 5e-4}, {"relative", 1e-5}};
    task.own_checker = "line_sets";
  }
  return task;
}

Task read_taco_task(const Row& row) {
  Task task = read_apps_task(row);
  if (task.draft.tests.empty()) return task;
  task.draft.entry["memory_limit_kb"] = roomy_memory_kb;
  if (task.entry_point.empty()) {
    task.draft.entry["harness"] = "program";
    task.own_checker = "trimmed";
  }
  return task;
}

}  // namespace

std::vector<Benchmark> apps_and_taco() {
  return {
      {.name = "TACO", .telling_keys = {"question", "input_output", "skill_types"}, .read = read_taco_task},
      {.name = "APPS",
       .id_key = "problem_id",
       .telling_keys = {"question", "input_output"},
       .read = read_apps_task}};
}

}  // namespace judged::ctl
