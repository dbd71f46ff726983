#include "judged/bank/entry_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/number.hpp"

namespace judged {
namespace {

std::optional<double> whole_text_as_number(std::string_view text) {
  const auto number = parse_number<double>(text);
  return number && *number >= 0 && *number <= 1e9 ? number : std::nullopt;
}

// Counted from 0, in the order given.
std::vector<std::size_t> read_test_numbers(Fields& fields, std::size_t count) {
  const auto reject = [&] {
    fields.reject("tests", fmt::format("numbers or ranges, such as 1-3,5, from 1 to {}", count));
  };
  const auto number = [&](std::string_view text) {
    const double value = whole_text_as_number(trim(text)).value_or(0);
    const auto whole = static_cast<std::size_t>(value);
    if (whole < 1 || whole > count || static_cast<double>(whole) != value) reject();
    return whole;
  };
  std::vector<std::size_t> tests;
  for (const std::string& part : split(join(fields.texts("tests").value_or(Words{}), ","), ",")) {
    const std::size_t dash = part.find('-');
    const std::size_t first = number(part.substr(0, dash));
    const std::size_t last = dash == std::string::npos ? first : number(part.substr(dash + 1));
    if (last < first || tests.size() > count) reject();
    for (std::size_t test = first; test <= last; ++test) tests.push_back(test - 1);
  }
  if (tests.empty()) reject();
  return tests;
}

void share_worth(const Group& group, Problem& problem) {
  const auto shares = static_cast<double>(group.scoring == Group::Scoring::sum ? group.tests.size() : 1);
  for (const std::size_t test : group.tests)
    problem.tests[test].worth = std::max(problem.tests[test].worth, group.worth / shares);
}

double worth_of_members(const Group& group, const Problem& problem) {
  std::vector<double> worths;
  for (const std::size_t member : group.members) worths.push_back(problem.groups[member].worth);
  if (group.scoring == Group::Scoring::sum) return std::reduce(worths.begin(), worths.end());
  return group.scoring == Group::Scoring::min ? std::ranges::min(worths) : std::ranges::max(worths);
}

void read_worth(Fields& fields, Group& group, Problem& problem) {
  const auto score = fields.number("score", 0, 1e9);
  if (!group.members.empty() && group.scoring != Group::Scoring::custom) {
    group.worth = worth_of_members(group, problem);
    if (score && std::abs(*score - group.worth) > 1e-6)
      fields.reject("score", fmt::format("{}, which its members come to, or left out", group.worth));
    return;
  }
  const auto each = fields.words("test_scores", ", ");
  if (!each) {
    if (!score) fields.reject("score", "a number");
    group.worth = *score;
    return share_worth(group, problem);
  }
  const bool is_custom = group.scoring == Group::Scoring::custom;
  if (each->size() != group.tests.size() || (group.scoring != Group::Scoring::sum && !is_custom) ||
      !std::ranges::all_of(*each,
                           [](const std::string& text) { return whole_text_as_number(text).has_value(); })) {
    fields.reject("test_scores", "one number for each test of a group whose scoring is sum or custom");
  }
  for (std::size_t i = 0; i < each->size(); ++i)
    group.worth += problem.tests[group.tests[i]].worth = whole_text_as_number((*each)[i]).value();
  if (score && is_custom) group.worth = *score;
  if (score && std::abs(*score - group.worth) > 1e-6)
    fields.reject("score", "the sum of test_scores, or left out");
}

std::vector<std::size_t> read_earlier_groups(Fields& fields, const std::string& key,
                                             const std::vector<Group>& earlier) {
  std::vector<std::size_t> places;
  for (const std::string& name : fields.texts(key).value_or(Words{})) {
    const auto other = std::ranges::find(earlier, name, &Group::name);
    if (other == earlier.end()) fields.reject(key, "a list of earlier groups' names");
    places.push_back(static_cast<std::size_t>(other - earlier.begin()));
  }
  return places;
}

void read_scoring(Fields& fields, Group& group, Problem& problem) {
  using Scoring = Group::Scoring;
  group.scoring =
      read_enum<Scoring>(fields, "scoring", {"sum", "min", "max", "all", "custom"}).value_or(Scoring::sum);
  group.passing =
      read_enum<Group::Passing>(fields, "passes_with", {"all", "any", "none"}).value_or(Group::Passing::all);
  if (group.scoring == Scoring::custom && !problem.scorer)
    fields.reject("scoring", "other than custom, as there is no scorer");
  if (group.scoring == Scoring::all && !group.members.empty())
    fields.reject("scoring", "other than all, for a group of groups");
  if (group.scoring == Scoring::custom) group.scorer_args = fields.words("scorer_args").value_or(Words{});
  for (const std::size_t member : group.members) {
    if (std::exchange(problem.groups[member].is_member, true))
      fields.reject("members", "groups that are in no other");
  }
}

bool may_share_tests(const Group& group) {
  return group.scoring == Group::Scoring::min && !group.stop_at_first_failure;
}

Group read_group(Fields& fields, Problem& problem) {
  const std::vector<Group>& earlier = problem.groups;
  Group group{
      .name = std::string{head(fields.text("name").value_or(std::to_string(earlier.size() + 1)), 100)},
      .depends_on = read_earlier_groups(fields, "depends_on", earlier),
      .stop_at_first_failure = fields.flag("stop_at_first_failure").value_or(false),
      .members = read_earlier_groups(fields, "members", earlier)};
  if (group.members.empty()) group.tests = read_test_numbers(fields, problem.tests.size());
  if (group.name.empty() || std::ranges::count(earlier, group.name, &Group::name) > 0)
    fields.reject("name", "one that no other group has");
  read_scoring(fields, group, problem);
  read_worth(fields, group, problem);

  const auto rules = std::make_shared<TestRules>(read_rules(fields, problem, problem.rules));
  for (const std::size_t index : group.tests) {
    Test& test = problem.tests[index];
    if (test.rules && test.group < earlier.size() && may_share_tests(group) &&
        may_share_tests(earlier[test.group]) && *test.rules == *rules)
      continue;
    if (test.rules) {
      throw BadValue{
          fmt::format("test {} is listed twice in groups; copy it if two need it, unless both have the "
                      "scoring min and the same rules, and do not stop",
                      index + 1)};
    }
    test.rules = rules;
    test.group = earlier.size();
  }
  std::ranges::sort(group.tests);
  fields.refuse_unknown();
  return group;
}

void make_one_group(Fields& fields, Problem& problem) {
  const auto total = fields.number("total_score", 1e-6, 1e9);
  const auto each = fields.number("score_per_point", 1e-6, 1e9);
  problem.total_score = total ? *total : each ? *each * static_cast<double>(problem.tests.size()) : 100;
  Group& group = problem.groups.emplace_back(
      Group{.tests = std::vector<std::size_t>(problem.tests.size()), .worth = problem.total_score});
  std::iota(group.tests.begin(), group.tests.end(), 0);
  share_worth(group, problem);
  const auto rules = std::make_shared<TestRules>(problem.rules);
  for (Test& test : problem.tests) test.rules = rules;
}

void check_groups(Fields& fields, Problem& problem) {
  if (const auto left_out = std::ranges::find(problem.tests, nullptr, &Test::rules);
      left_out != problem.tests.end())
    throw BadValue{
        fmt::format("test {} is in none of the groups; add it to one", left_out - problem.tests.begin() + 1)};
  for (const Group& group : problem.groups) problem.total_score += group.is_member ? 0 : group.worth;
  if (problem.total_score == 0) throw BadValue{"every group has a score of 0; give one some"};
  const auto total = fields.number("total_score", 1e-6, 1e9);
  if (total && std::abs(*total - problem.total_score) > 1e-6 * *total)
    fields.reject("total_score",
                  fmt::format("{}, the sum of the groups' scores, or left out", problem.total_score));
}

}  // namespace

void read_groups(Fields& fields, Problem& problem) {
  for (Fields& group : fields.sections("groups")) problem.groups.push_back(read_group(group, problem));
  if (problem.groups.empty()) {
    make_one_group(fields, problem);
  } else {
    check_groups(fields, problem);
  }
  for (Fields& change : fields.sections("overrides")) {
    for (const std::size_t index : read_test_numbers(change, problem.tests.size())) {
      auto& rules = problem.tests[index].rules;
      rules = std::make_shared<TestRules>(read_rules(change, problem, *rules));
    }
    change.refuse_unknown();
  }
}

}  // namespace judged
