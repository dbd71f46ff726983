// Flattens the tree of groups in an ICPC/Kattis package into the bank's list.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "packages/formats/groups.hpp"
#include "packages/formats/icpc.hpp"
#include "packages/formats/programs.hpp"

namespace judged::packages {
namespace {

bool has_grader_flag(const IcpcNode& node, const std::string& flag) {
  return std::ranges::count(node.inherited.words("grader_flags").value_or(Words{}), flag) > 0;
}

std::string legacy_aggregation(const IcpcNode& node) {
  std::string last = "sum";
  for (const std::string& flag : node.inherited.words("grader_flags").value_or(Words{})) {
    if (is_one_of(flag, "sum avg min max")) last = flag;
  }
  return last;
}

bool breaks(const IcpcNode& node) {
  return node.inherited.choice("on_reject", {"break", "continue"}).value_or("break") == "break";
}

bool is_graded_by_its_own(const IcpcNode& node) {
  return node.inherited.choice("grading", {"default", "custom"}) == "custom";
}

bool needs_scorer(const IcpcNode& node) {
  return !node.files && (is_graded_by_its_own(node) || std::ranges::any_of(node.children, needs_scorer));
}

// Here a verdict is the worst of the tests', whatever the grader's flags make of them.
void name_unapplied_flags(const IcpcNode& node, Words& notes) {
  if (node.files) return;
  for (const std::string& flag : node.own.words("grader_flags").value_or(Words{})) {
    if (is_graded_by_its_own(node) || is_one_of(flag, "sum avg min max worst_error no_errors") ||
        (flag == "ignore_sample" && node.name.empty()) ||
        (flag == "first_error" && (breaks(node) || node.tests().size() == 1)))
      continue;
    notes.push_back("The grader flag " + in_quotes(flag) + " of data/" + node.name +
                    " is not applied to the verdict, which is the worst of any test.");
  }
  for (const IcpcNode& child : node.children) name_unapplied_flags(child, notes);
}

// Drafts of the 2025-09 version may still score in the legacy way.
bool has_legacy_scoring_keys(const IcpcNode& node) {
  return node.own.has("grader_flags") || node.own.has("accept_score") || node.own.has("on_reject") ||
         std::ranges::any_of(node.children, has_legacy_scoring_keys);
}

TestNumbers numbers_in(const IcpcNode& node) {
  TestNumbers numbers;
  for (const IcpcNode* test : node.tests()) numbers.push_back(test->number);
  return numbers;
}

class LegacyScoring {
 public:
  LegacyScoring(Draft& draft, bool validator_scores) : draft_{draft}, validator_scores_{validator_scores} {}

  void set(const IcpcNode& data) {
    check_expressible(data);
    if (needs_scorer(data)) {
      nest(data);
    } else {
      flatten(data, 1, {});
    }
    set_groups(draft_, std::move(groups_));
    name_unapplied_flags(data, draft_.notes);
    if (guessed_shares_)
      draft_.notes.emplace_back(
          "Its validator gives the scores, and each test is taken to be worth an equal share of its group's "
          "range. More is IE.");
  }

 private:
  static std::string place(const IcpcNode& node) { return "data/" + node.name; }
  static double accept_score(const IcpcNode& node) {
    return node.inherited.number("accept_score").value_or(1);
  }

  static bool is_one_minimum(const IcpcNode& node, double score) {
    if (node.files) return accept_score(node) == score;
    return (node.children.size() == 1 || legacy_aggregation(node) == "min") &&
           std::ranges::all_of(node.children,
                               [&](const IcpcNode& child) { return is_one_minimum(child, score); });
  }

  // Whether it is accepted only if all its tests are.
  static bool needs_every_test(const IcpcNode& node) {
    return node.files || (!has_grader_flag(node, "always_accept") &&
                          (node.children.size() == 1 || !has_grader_flag(node, "accept_if_any_accepted")) &&
                          std::ranges::all_of(node.children, needs_every_test));
  }

  static void check_expressible(const IcpcNode& node) {
    // Only a validator's scores need a range, and a minimum is the same after a break.
    node.own.ignore("range on_reject");
    if (node.inherited.number("reject_score").value_or(0) != 0)
      unsupported("the reject_score of " + place(node));
    for (const IcpcNode& child : node.children) {
      if (!child.files) check_expressible(child);
    }
  }

  // Keeps the tree, since a custom grader is told of each part of its folder. Returns the folder's worth.
  double nest(const IcpcNode& node) {
    const bool is_custom = is_graded_by_its_own(node);
    GroupDraft group{.name = node.name.empty() ? "data" : node.name,
                     .scoring = is_custom ? "custom" : legacy_aggregation(node),
                     .stop_at_first_failure = breaks(node)};
    std::vector<double> worths;
    for (const IcpcNode& child : node.children) {
      if (child.files.has_value() != node.children[0].files.has_value())
        unsupported("a custom grader, where " + place(node) + " has both tests and folders");
      if (child.files) continue;
      worths.push_back(nest(child));
      group.members.push_back(child.name);
    }
    if (group.members.empty() && !is_custom) {
      add(node, group.scoring, 1, {});
    } else {
      if (group.scoring == "avg")
        unsupported("a custom grader beside the average of groups in " + place(node));
      if (group.members.empty()) group.tests = numbers_in(node);
      group.score = is_custom                ? highest_score(node, "min", 1, 1)
                    : group.scoring == "sum" ? std::reduce(worths.begin(), worths.end())
                    : group.scoring == "min" ? std::ranges::min(worths)
                                             : std::ranges::max(worths);
      group.test_scores.assign(group.tests.size(), validator_scores_
                                                       ? std::max(group.score, accept_score(node))
                                                       : accept_score(node));
      if (is_custom) group.scorer_args = node.inherited.words("grader_flags").value_or(Words{});
      groups_.push_back(std::move(group));
    }
    if (!is_custom && has_grader_flag(node, "accept_if_any_accepted")) groups_.back().passes_with = "any";
    if (!is_custom && has_grader_flag(node, "always_accept")) groups_.back().passes_with = "none";
    return groups_.back().score;
  }

  // `weight` is what the averages above make of its score. `earlier` must pass for it to be judged at all.
  void flatten(const IcpcNode& node, double weight, Words earlier) {
    const std::string aggregation = legacy_aggregation(node);
    const bool only_tests =
        std::ranges::all_of(node.children, [](const IcpcNode& child) { return child.files.has_value(); });
    if (only_tests) return add(node, aggregation, weight, earlier);
    if (node.children.size() > 1 && (aggregation == "min" || aggregation == "max")) {
      if (!is_one_minimum(node, accept_score(*node.tests().front())))
        unsupported("the " + aggregation + " of groups' scores, as in " + place(node));
      return add(node, "min", weight, earlier);
    }
    if (aggregation == "avg") weight /= static_cast<double>(node.children.size());
    for (const IcpcNode& child : node.children) {
      const std::size_t first = groups_.size();
      if (child.files) {
        add(child, "sum", weight, earlier);
      } else {
        flatten(child, weight, earlier);
      }
      if (!breaks(node) || &child == &node.children.back()) continue;
      if (needs_every_test(child)) {
        earlier.clear();  // dependencies carry over
        for (std::size_t index = first; index < groups_.size(); ++index)
          earlier.push_back(groups_[index].name);
      } else if (!has_grader_flag(child, "always_accept")) {
        draft_.notes.push_back("The groups after " + place(child) + " are judged even if all of it fails.");
      }
    }
  }

  void add(const IcpcNode& node, const std::string& aggregation, double weight, const Words& earlier) {
    GroupDraft group{.name = node.name,
                     .tests = numbers_in(node),
                     .score = accept_score(*node.tests().front()),
                     .scoring = aggregation == "avg" ? "sum" : aggregation,
                     .depends_on = earlier,
                     .stop_at_first_failure = breaks(node)};
    if (aggregation == "sum") group.score *= static_cast<double>(group.tests.size());
    if (aggregation == "avg" && breaks(node))
      draft_.notes.push_back("The average in " + place(node) +
                             " is over all its tests, even those after a failure.");
    if (validator_scores_) group.score = highest_score(node, aggregation, weight, group.tests.size());
    group.score *= weight;
    groups_.push_back(std::move(group));
  }

  double highest_score(const IcpcNode& node, const std::string& aggregation, double weight,
                       std::size_t tests) {
    const Words range = node.inherited.words("range").value_or(Words{});
    const auto highest = range.size() == 2 ? parse_decimal(range[1]) : std::nullopt;
    if (!highest)
      unsupported("scores without an upper bound",
                  "Give " + place(node) + " a `range` in its testdata.yaml.");
    if (weight != 1 || (aggregation == "avg" && tests > 1))
      unsupported("the average of a validator's scores, as in " + place(node));
    guessed_shares_ |= aggregation == "sum" && tests > 1 && *highest > 0;
    return *highest;
  }

  Draft& draft_;
  bool validator_scores_;
  bool guessed_shares_{};
  std::vector<GroupDraft> groups_;
};

// Drafts kept these keys under `scoring`, with shorter names.
GroupDraft modern_group(const IcpcNode& node, bool is_secret) {
  const Fields drafted = node.own.section("scoring");
  const Fields keys = node.own.over(drafted);
  const std::string score_key = keys.has("score") ? "score" : "max_score";
  if (keys.text(score_key).value_or(is_secret ? "" : "unbounded") == "unbounded")
    unsupported("scores without an upper bound", "Give data/" + node.name + " a max_score.");
  const std::string aggregation_key = keys.has("aggregation") ? "aggregation" : "score_aggregation";
  const std::string aggregation =
      keys.choice(aggregation_key, {"pass-fail", "sum", "min"}).value_or(is_secret ? "sum" : "pass-fail");
  return {.name = node.name,
          .tests = numbers_in(node),
          .score = keys.number(score_key).value_or(100),
          .scoring = aggregation == "pass-fail" ? "all" : aggregation,
          .depends_on = keys.words("require_pass").value_or(Words{}),
          .stop_at_first_failure = aggregation != "sum"};
}

std::vector<GroupDraft> modern_groups(const IcpcNode& data, Words& notes) {
  const IcpcNode& secret = data.children.back();
  const GroupDraft whole = modern_group(secret, true);
  std::vector<GroupDraft> groups;
  if (std::ranges::none_of(secret.children, &IcpcNode::has_own_file) || whole.scoring == "all") {
    groups.push_back(whole);
  } else {
    if (whole.scoring == "min") unsupported("the min of groups' scores, as in data/secret");
    for (const IcpcNode& child : secret.children) {
      if (!child.has_own_file)
        bad_package("data/" + child.name + " lies among groups but is in none. Move it into one.");
      std::ranges::copy(whole.depends_on,
                        std::back_inserter(groups.emplace_back(modern_group(child, false)).depends_on));
    }
    double total = 0;
    for (const GroupDraft& group : groups) total += group.score;
    if (std::abs(total - whole.score) > 1e-6) {
      notes.push_back(
          fmt::format("The groups are worth {:g} in all, and not the max_score of {:g} that "
                      "data/secret has.",
                      total, whole.score));
    }
  }
  if (data.children.size() > 1) {
    groups.insert(groups.begin(), {.name = "sample", .tests = numbers_in(data.children[0])});
  } else {
    for (GroupDraft& group : groups) std::erase(group.depends_on, "sample");
  }
  return groups;
}

void ignore_usual_grading(const IcpcNode& node) {
  node.own.ignore_if("on_reject", {"break"});
  node.own.ignore_if("grading", {"default"});
  for (const IcpcNode& child : node.children) ignore_usual_grading(child);
}

}  // namespace

void set_icpc_pass_fail(Draft& draft, const IcpcNode& data) {
  set_pass_fail(draft);
  ignore_usual_grading(data);
  name_unapplied_flags(data, draft.notes);
}

bool icpc_ignores_samples(const IcpcNode& data) { return has_grader_flag(data, "ignore_sample"); }

void set_icpc_scoring(Draft& draft, const Package& package, const IcpcNode& data, bool legacy,
                      bool validator_scores) {
  if (legacy || has_legacy_scoring_keys(data)) {
    if (needs_scorer(data)) {
      const auto programs = package.list("graders");
      if (programs.size() != 1)
        bad_package("It has `grading: custom`, so graders/ must hold one program. Correct that.");
      draft.entry["scorer"] = add_program(package, programs[0], "scorer", "", draft);
    }
    LegacyScoring{draft, validator_scores}.set(data);
  } else {
    set_groups(draft, modern_groups(data, draft.notes));
  }
}

}  // namespace judged::packages
