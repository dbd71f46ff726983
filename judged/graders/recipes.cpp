#include "judged/graders/recipes.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "protocol/job_check.hpp"

namespace judged {

Recipe recipe_of(const Language& language, Source source, Bytes run_memory) {
  Words further = protocol::linked_files(source, language.linked_extensions());
  const bool has_options = source.options.has_value();
  return {.language = source.with_packages ? &language.with_job_packages() : &language,
          .source = std::move(source),
          .further_sources = std::move(further),
          .options_are_its_own = has_options,
          .run_memory = run_memory,
          .name = "a job's source"};
}

Recipe solution_recipe(const Language& language, Source source, const Problem& problem) {
  Bytes memory = problem.rules.limits.memory;
  for (const Test& test : problem.tests) memory = std::max(memory, test.rules->limits.memory);
  Recipe recipe = recipe_of(language, std::move(source), memory);
  if (!recipe.source.options) recipe.source.options = problem.compiler_options;
  recipe.host = problem.harness;
  recipe.name = "for " + problem.id;
  return recipe;
}

Recipe recipe_of(const AuthorProgram& author) {
  const Language& language = *author.language;
  Recipe recipe = recipe_of(language, author.given.value_or(Source{}), author.limits.memory);
  recipe.role = Recipe::Role::author;
  recipe.name = "the problem's " + (author.given ? "checker" : author.sources[0]);
  if (author.given) return recipe;

  Words sources = author.sources;
  const auto first_in_c =
      std::stable_partition(sources.begin(), sources.end(), [](auto& name) { return !name.ends_with(".c"); });
  // One source is compiled under the runtime's own name for it. A program in C leaves that one empty.
  auto main = language.executable ? std::find(sources.begin(), first_in_c, language.source_name) : first_in_c;
  if (main == first_in_c) main = sources.begin();
  if (main != first_in_c) {
    recipe.source.code = read_file(author.folder / *main);
    std::erase(sources, std::string{*main});
  }
  if (language.executable) recipe.further_sources = std::move(sources);
  recipe.source.options = author.compiler_options;
  for (const std::string& file : author.files) {
    if (file != language.source_name) recipe.source.files.push_back({file, read_file(author.folder / file)});
  }
  return recipe;
}

}  // namespace judged
