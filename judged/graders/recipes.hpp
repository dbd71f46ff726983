#pragma once

#include "judged/engine/recipe.hpp"
#include "judged/graders/problem.hpp"

namespace judged {

Recipe recipe_of(const Language& language, Source source, Bytes run_memory);

// With the problem's compiler options, unless the source has its own.
Recipe solution_recipe(const Language& language, Source source, const Problem& problem);

// With the problem's grader for its language, whose folder this reads. A trial gets only the public one.
Recipe with_grader(Recipe solution, const Problem& problem, bool is_trial);

// Reads its folder.
Recipe recipe_of(const AuthorProgram& author);

}  // namespace judged
