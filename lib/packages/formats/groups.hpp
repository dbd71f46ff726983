#pragma once

#include "packages/draft.hpp"

namespace judged::packages {

using TestNumbers = std::vector<std::size_t>;

// A subtask, as in docs/problem-kinds.md.
struct GroupDraft {
  std::string name;
  TestNumbers tests;
  double score{};
  std::string scoring = "sum";
  std::vector<double> test_scores;  // replaces `score`
  Words depends_on;
  bool stop_at_first_failure{};
  Words members;  // earlier groups, in place of tests
  std::string passes_with;
  Words scorer_args;
};

// Such as "1-5,7".
std::string test_ranges(const TestNumbers& tests);

// Writes the entry's `groups`, each after those that it depends on.
void set_groups(Draft& draft, std::vector<GroupDraft> groups);

// All or nothing, and the first failure ends the judging.
void set_pass_fail(Draft& draft);

// Writes the entry's `overrides` from each test's own keys, of which it may have none.
void set_overrides(Draft& draft, const std::vector<Json>& keys_by_test);

}  // namespace judged::packages
