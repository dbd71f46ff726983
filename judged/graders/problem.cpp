#include "judged/graders/problem.hpp"

namespace judged {
namespace {

LanguageRules rules_of(const Problem& problem, const Language& language) {
  const auto found = problem.language_rules.find(language.id);
  return found == problem.language_rules.end() ? LanguageRules{} : found->second;
}

}  // namespace

std::vector<std::filesystem::path> Problem::secret_files() const {
  std::vector<std::filesystem::path> files;
  for (const Test& test : tests) {
    if (!test.answer.empty()) files.push_back(data_dir / test.answer);
    files.push_back(data_dir / test.input);
  }
  const auto add = [&](const std::filesystem::path& folder, const Words& names) {
    for (const std::string& file : names) files.push_back(folder / file);
  };
  if (checker) add(checker->program.folder, checker->program.files);
  if (interactor) add(interactor->program.folder, interactor->program.files);
  if (evaluator) add(evaluator->program.folder, evaluator->program.files);
  if (scorer) add(scorer->folder, scorer->files);
  for (const auto& [language, grader] : graders) {
    if (grader.hidden) add(grader.hidden->path, grader.hidden->files);
    add(grader.open.path, grader.open.files);
  }
  return files;
}

double Problem::time_factor_of(const Language& language) const {
  // A job's own problem has the limits that its caller wants.
  return rules_of(*this, language).time_factor.value_or(is_in_bank() ? language.time_factor : 1);
}

double Problem::memory_factor_of(const Language& language) const {
  return rules_of(*this, language).memory_factor;
}

std::optional<Words> Problem::options_of(const Language& language) const {
  if (auto own = rules_of(*this, language).compiler_options) return own;
  return language.takes_problem_options ? compiler_options : std::nullopt;
}

const GraderCode* Problem::grader_of(const Language& language) const {
  const auto found = graders.find(graders.contains(language.id) ? language.id : "default");
  return found == graders.end() ? nullptr : &found->second;
}

std::shared_ptr<const Problem> with_factors_of(const Language& language,
                                               std::shared_ptr<const Problem> problem) {
  const double factor = problem->time_factor_of(language);
  const double memory_factor = problem->memory_factor_of(language);
  if (factor == 1 && memory_factor == 1) return problem;
  const auto scale = [&](Micros& time) { time = from_seconds(to_seconds(time) * factor); };
  const auto scaled = [&](TestRules rules) {
    scale(rules.limits.cpu);
    scale(rules.limits.wall);
    rules.limits.memory = {
        static_cast<std::uint64_t>(static_cast<double>(rules.limits.memory.count) * memory_factor)};
    return rules;
  };
  auto copy = std::make_shared<Problem>(*problem);
  copy->rules = scaled(copy->rules);
  for (Test& test : copy->tests) test.rules = std::make_shared<TestRules>(scaled(*test.rules));
  if (copy->evaluator) scale(copy->evaluator->call_timeout);
  return copy;
}

void replace_tests(Problem& problem, std::size_t count, double worth) {
  problem.tests.assign(count, {.rules = std::make_shared<TestRules>(problem.rules), .worth = worth});
  problem.total_score = worth * static_cast<double>(count);
  problem.groups = {{.worth = problem.total_score}};
  for (std::size_t test = 0; test < count; ++test) problem.groups[0].tests.push_back(test);
}

}  // namespace judged
