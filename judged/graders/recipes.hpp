#pragma once

#include "judged/engine/recipe.hpp"
#include "judged/graders/problem.hpp"

namespace judged {

Recipe recipe_of(const Language& language, Source source, Bytes run_memory);

// With the problem's compiler options, unless the source has its own.
Recipe solution_recipe(const Language& language, Source source, const Problem& problem);

// Reads its folder.
Recipe recipe_of(const AuthorProgram& author);

}  // namespace judged
