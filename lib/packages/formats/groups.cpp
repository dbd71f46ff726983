#include "packages/formats/groups.hpp"

#include <numeric>

#include "base/text.hpp"
#include "packages/package.hpp"

namespace judged::packages {
namespace {

Json group_fields(const GroupDraft& group) {
  Json fields{{"name", group.name}, {"scoring", group.scoring}};
  if (group.members.empty()) {
    fields["tests"] = test_ranges(group.tests);
  } else {
    fields["members"] = group.members;
  }
  if (group.test_scores.empty() || group.scoring == "custom") fields["score"] = group.score;
  if (!group.test_scores.empty()) fields["test_scores"] = group.test_scores;
  if (!group.passes_with.empty()) fields["passes_with"] = group.passes_with;
  if (!group.scorer_args.empty()) fields["scorer_args"] = group.scorer_args;
  if (!group.depends_on.empty()) fields["depends_on"] = group.depends_on;
  if (group.stop_at_first_failure) fields["stop_at_first_failure"] = true;
  return fields;
}

}  // namespace

std::string test_ranges(const TestNumbers& tests) {
  Words ranges;
  for (std::size_t first = 0, last = 0; first < tests.size(); first = ++last) {
    while (last + 1 < tests.size() && tests[last + 1] == tests[last] + 1) ++last;
    ranges.push_back(std::to_string(tests[first]) + (last == first ? "" : "-" + std::to_string(tests[last])));
  }
  return join(ranges, ",");
}

void set_groups(Draft& draft, std::vector<GroupDraft> groups) {
  double total = 0;
  std::set<std::string> placed;
  Json& list = draft.entry["groups"] = Json::array();
  while (!groups.empty()) {
    const auto next = std::ranges::find_if(groups, [&](const GroupDraft& group) {
      return std::ranges::all_of(group.depends_on,
                                 [&](const std::string& name) { return placed.contains(name); });
    });
    if (next == groups.end()) {
      bad_package("The group " + in_quotes(groups[0].name) + " depends on " + join(groups[0].depends_on) +
                  ", of which one is missing or depends on it in turn. Correct that.");
    }
    if (!placed.insert(next->name).second)
      bad_package("Two groups are named " + in_quotes(next->name) + ". Rename one.");
    if (next->score < 0 || std::ranges::any_of(next->test_scores, [](double score) { return score < 0; }))
      unsupported("the negative score in the group " + in_quotes(next->name));
    total += next->test_scores.empty() ? next->score
                                       : std::reduce(next->test_scores.begin(), next->test_scores.end());
    list.push_back(group_fields(*next));
    groups.erase(next);
  }
  if (total <= 0) bad_package("No test is worth any points. Give some a score.");
}

void set_pass_fail(Draft& draft) {
  TestNumbers all(draft.tests.size());
  std::iota(all.begin(), all.end(), 1);
  set_groups(draft, {{.name = "all", .tests = all, .score = 100, .scoring = "all"}});
  draft.entry["stop_at_first_failure"] = true;
}

void set_overrides(Draft& draft, const std::vector<Json>& keys_by_test) {
  std::map<Json, TestNumbers> tests_by_keys;
  for (std::size_t index = 0; index < keys_by_test.size(); ++index) {
    if (!keys_by_test[index].empty()) tests_by_keys[keys_by_test[index]].push_back(index + 1);
  }
  for (const auto& [keys, tests] : tests_by_keys)
    draft.entry["overrides"].emplace_back(keys)["tests"] = test_ranges(tests);
}

}  // namespace judged::packages
