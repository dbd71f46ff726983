#include "judged/bank/entry_parts.hpp"

#include <algorithm>

#include "base/file.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

LlmBudget read_llm_budget(const Fields& fields) {
  LlmBudget budget;
  budget.max_calls = fields.integer("max_calls", 0, 1'000'000).value_or(budget.max_calls);
  budget.max_tokens = fields.integer("max_tokens", 0, 1'000'000'000'000);
  budget.channel = fields.text("channel");
  budget.models = fields.words("models", ", ").value_or(Words{});
  fields.refuse_unknown();
  return budget;
}

fs::path read_template(Fields& fields, const Problem& problem, const AuthorProgram& program) {
  const auto name = fields.text("template");
  if (!name) return {};
  const fs::path path = fs::path{*name}.lexically_normal();
  fs::path file = problem.data_dir / path;
  if (path.empty() || path.is_absolute() || *path.begin() == ".." || !is_regular_file(file) ||
      equivalent(file, program.folder / program.sources[0]))
    fields.reject("template", "a file in " + problem.data_dir.string() + " other than the evaluator");
  open_file(file);
  return file;
}

}  // namespace

void read_evaluator(Fields& fields, const Languages& languages, Problem& problem) {
  for (const char* key : {"checker", "interactor", "harness", "groups", "overrides", "scorer"}) {
    if (fields.has(key)) fields.reject(key, "left out, as the evaluator decides");
  }
  if (problem.io_mode != IoMode::function) fields.reject("io_mode", "function, as there is an evaluator");
  fields.integer("test_point_count", 0, 1'000'000);  // importers write it
  // A score is at most 10,000 hundredths.
  problem.total_score = fields.number("total_score", 0.01, 100).value_or(100);

  Fields section = fields.section("evaluator");
  if (section.has("time_limit_cpu"))
    section.reject("time_limit_cpu", "left out: an evaluator has only time_limit_wall");
  Evaluator evaluator{.program = read_author_program(section, languages, problem.data_dir),
                      .call_timeout = problem.rules.limits.wall,
                      .network = section.flag("network").value_or(false)};
  if (!evaluator.program.language->hosts.contains("evaluator")) section.reject("source", "a Python file");
  if (const auto milliseconds = section.integer("call_timeout_ms", 1, 86'400'000))
    evaluator.call_timeout = std::chrono::milliseconds{*milliseconds};
  Fields llm = section.section("llm");
  if (section.has("llm")) evaluator.llm = read_llm_budget(llm);
  Fields environment = section.section("environment");
  for (const std::string& name : environment.keys()) {
    if (name.empty() || name.find('=') != std::string::npos) section.reject("environment", "names without =");
    evaluator.environment[name] = environment.required_text(name);
  }
  evaluator.template_file = read_template(section, problem, evaluator.program);
  section.refuse_unknown();
  problem.evaluator = std::move(evaluator);
}

}  // namespace judged
