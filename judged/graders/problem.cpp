#include "judged/graders/problem.hpp"

namespace judged {

std::vector<std::filesystem::path> Problem::secret_files() const {
  std::vector<std::filesystem::path> files;
  for (const Test& test : tests) {
    if (!test.answer.empty()) files.push_back(data_dir / test.answer);
    files.push_back(data_dir / test.input);
  }
  for (const auto* referee : {&checker, &interactor}) {
    if (!*referee) continue;
    for (const std::string& file : (*referee)->program.files)
      files.push_back((*referee)->program.folder / file);
  }
  if (evaluator) {
    for (const std::string& file : evaluator->program.files)
      files.push_back(evaluator->program.folder / file);
  }
  return files;
}

std::shared_ptr<const Problem> with_time_factor(std::shared_ptr<const Problem> problem, double factor) {
  if (factor == 1) return problem;
  const auto scale = [&](Micros& time) { time = from_seconds(to_seconds(time) * factor); };
  const auto scaled = [&](TestRules rules) {
    scale(rules.limits.cpu);
    scale(rules.limits.wall);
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
