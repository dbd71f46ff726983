#include "judged/graders/recipes.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "protocol/job_check.hpp"

namespace judged {
namespace {

Recipe with_files_of(const GraderCode::Folder& folder, const GraderCode& grader, Recipe recipe) {
  Source& source = recipe.source;
  Words& further = recipe.further_sources;
  const auto put = [&](File file, bool may_be_linked) {
    std::erase_if(source.files, [&](const File& own) { return own.path == file.path; });
    std::erase(further, file.path);
    if (may_be_linked && recipe.language->links(file.path)) further.push_back(file.path);
    source.files.push_back(std::move(file));
  };
  for (const std::string& name : folder.files) {
    std::string bytes = read_file(folder.path / name);
    if (name == grader.main) {
      put({grader.solution, std::exchange(source.code, std::move(bytes))}, true);
    } else {
      put({name, std::move(bytes)}, !grader.linked || std::ranges::count(*grader.linked, name) > 0);
    }
  }
  return recipe;
}

}  // namespace

Recipe recipe_of(const Language& language, Source source, Bytes run_memory) {
  Words further = protocol::linked_files(source, language.linked_extensions);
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
  if (!recipe.source.options) recipe.source.options = problem.options_of(language);
  recipe.host = problem.harness;
  recipe.name = "for " + problem.id;
  return recipe;
}

Recipe with_grader(Recipe solution, const Problem& problem, bool is_trial) {
  const GraderCode* grader = problem.grader_of(*solution.language);
  if (grader == nullptr) return solution;
  const bool is_hidden = grader->hidden && !is_trial;
  // The sample grader's own sources would clash with the hidden ones, but its headers and data serve both.
  GraderCode::Folder shown = grader->open;
  std::erase_if(shown.files, [&](const std::string& name) {
    return is_hidden && (name == grader->main || solution.language->links(name));
  });
  Recipe whole = with_files_of(shown, *grader, solution);
  if (is_hidden) whole = with_files_of(*grader->hidden, *grader, std::move(whole));
  // Whoever sends a problem with a job has its grader.
  whole.has_secrets = is_hidden && problem.is_in_bank();
  if (!solution.language->product) {
    whole.stand_in = std::make_shared<Recipe>(std::move(solution));
  } else if (whole.has_secrets) {
    whole.stand_in = std::make_shared<Recipe>(with_files_of(grader->open, *grader, std::move(solution)));
  }
  return whole;
}

Recipe recipe_of(const AuthorProgram& author) {
  const Language& language = *author.language;
  Recipe recipe = recipe_of(language, author.given.value_or(Source{}), author.limits.memory);
  recipe.role = Recipe::Role::author;
  recipe.name = "the problem's " + (author.given ? "checker" : author.sources[0]);
  if (author.given) return recipe;

  Words sources = author.sources;
  const auto first_in_c = std::stable_partition(sources.begin(), sources.end(), [&](const std::string& name) {
    return !name.ends_with(".c") || language.source_name.ends_with(".c");
  });
  // One source is compiled under the runtime's own name for it. C that the C++ compiler builds leaves that
  // empty.
  auto main = !language.linked_extensions.empty()
                  ? std::find(sources.begin(), first_in_c, language.source_name)
                  : first_in_c;
  if (main == first_in_c) main = sources.begin();
  if (main != first_in_c) {
    recipe.source.code = read_file(author.folder / *main);
    std::erase(sources, std::string{*main});
  }
  if (!language.linked_extensions.empty()) recipe.further_sources = std::move(sources);
  recipe.source.options = author.compiler_options;
  for (const std::string& file : author.files) {
    if (file != language.source_name) recipe.source.files.push_back({file, read_file(author.folder / file)});
  }
  return recipe;
}

}  // namespace judged
