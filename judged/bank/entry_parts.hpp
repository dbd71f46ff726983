#pragma once

#include <algorithm>

#include "judged/bank/problem.hpp"
#include "model/codec.hpp"

// The readers of the parts of a problem's entry. Each throws BadValue.
namespace judged {

// The value whose place in `names` the key's word has.
template <class Enum>
std::optional<Enum> read_enum(const Fields& fields, const std::string& key, const Words& names) {
  const auto name = fields.choice(key, names);
  if (!name) return std::nullopt;
  return static_cast<Enum>(std::ranges::find(names, *name) - names.begin());
}

// The built-in checker under the key `checker`.
Comparison read_comparison(Fields& problem);

// Without options.
Comparison comparison_named(const std::string& name);

// What a group or an override changes.
TestRules read_rules(Fields& fields, const Problem& problem, TestRules otherwise);

// Puts each of the problem's tests in a group, gives it its rules and its worth, and sets the total score.
void read_groups(Fields& fields, Problem& problem);

// The paths of the files in it, in order.
Words files_beneath(const std::filesystem::path& folder);

// Reads `languages`, `language_rules` and `graders`. The harness must be set.
void read_languages(Fields& fields, const Languages& languages, Problem& problem, ProblemNotes& notes);

// Reads `source`, `language`, `args`, `compiler_options` and the limits, and lists the source's folder.
AuthorProgram read_author_program(Fields& fields, const Languages& languages,
                                  const std::filesystem::path& data_dir);

// Sets the problem's custom checker, its interactor and its scorer, if it has them.
void read_referees(Fields& fields, const Languages& languages, Problem& problem);

Referee referee_of(const GivenChecker& checker, const Languages& languages);

// Reads the `evaluator` section and `total_score`, which take the place of tests. The limits must be set.
void read_evaluator(Fields& fields, const Languages& languages, Problem& problem);

}  // namespace judged
