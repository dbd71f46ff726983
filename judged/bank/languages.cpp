#include "judged/bank/entry_parts.hpp"
#include "sandbox/root_plan.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

void warn_of_unavailable(const std::string& language, ProblemNotes& notes) {
  notes.warnings.push_back("the language " + in_quotes(language) + " is not available");
}

// Null, with a warning, if it is not on.
const Language* language_or_warning(const Languages& languages, const std::string& name,
                                    ProblemNotes& notes) {
  const Language* language = language_named(languages, name);
  if (language == nullptr) warn_of_unavailable(name, notes);
  return language;
}

void read_language_rules(const Fields& all, const Languages& languages, Problem& problem,
                         ProblemNotes& notes) {
  for (const std::string& name : all.keys()) {
    Fields fields = all.section(name);
    const LanguageRules rules{read_time_factor(fields), fields.number("memory_factor", 0.1, 100).value_or(1),
                              fields.words("compiler_options")};
    fields.refuse_unknown();
    const Language* language = language_or_warning(languages, name, notes);
    if (language == nullptr) continue;
    if (rules.compiler_options && !language->compiler_options)
      fields.reject("compiler_options", "left out, as " + language->id + " takes none");
    problem.language_rules[language->id] = rules;
  }
}

std::optional<GraderCode::Folder> read_grader_folder(Fields& fields, const std::string& key,
                                                     const fs::path& data_dir) {
  const auto name = fields.text(key);
  if (!name) return std::nullopt;
  const fs::path folder = (fs::path{replace_all(*name, "\\", "/")} / "").lexically_normal().parent_path();
  // All of it goes into the solution's sandbox, so it must not be the one with the tests.
  if (folder.empty() || folder.is_absolute() || *folder.begin() == "." || *folder.begin() == ".." ||
      !is_directory(data_dir / folder))
    fields.reject(key, "a subfolder of " + data_dir.string() + ", such as grader/cpp");
  return {{data_dir / folder, files_beneath(data_dir / folder)}};
}

GraderCode read_grader(Fields fields, const fs::path& data_dir) {
  GraderCode grader{read_grader_folder(fields, "hidden", data_dir),
                    read_grader_folder(fields, "public", data_dir).value_or(GraderCode::Folder{}),
                    fields.text("main").value_or(""), fields.text("solution").value_or(""),
                    fields.texts("link")};
  if (grader.hidden && !grader.open.path.empty() && sandbox::is_within(grader.hidden->path, grader.open.path))
    fields.reject("hidden", "a folder outside the public one");
  const Words& files = grader.hidden ? grader.hidden->files : grader.open.files;
  const auto is_there = [&](const std::string& name) { return std::ranges::binary_search(files, name); };
  if (!grader.main.empty() && !is_there(grader.main)) fields.reject("main", "one of the grader's files");
  if (grader.main.empty() != grader.solution.empty() || grader.solution.find('/') != std::string::npos ||
      is_there(grader.solution))
    fields.reject("solution", "the file name by which main finds the solution, given if and only if main is");
  if (grader.linked && !std::ranges::all_of(*grader.linked, is_there))
    fields.reject("link", "a list of the grader's files");
  fields.refuse_unknown();
  return grader;
}

void read_graders(const Fields& all, const Languages& languages, Problem& problem, ProblemNotes& notes) {
  for (const std::string& name : all.keys()) {
    const Language* language = name == "default" ? nullptr : language_or_warning(languages, name, notes);
    problem.graders[language != nullptr ? language->id : name] =
        read_grader(all.section(name), problem.data_dir);
  }
}

Words languages_that_can_solve(const Problem& problem, const Languages& languages) {
  Words ids;
  for (const auto& [id, language] : languages) {
    if (language.for_solutions && (problem.harness.empty() || language.hosts.contains(problem.harness)) &&
        (problem.graders.empty() || problem.grader_of(language) != nullptr))
      ids.push_back(id);
  }
  return ids;
}

}  // namespace

void read_languages(Fields& fields, const Languages& languages, Problem& problem, ProblemNotes& notes) {
  // Anything else of these names is one of the owner's notes.
  if (fields.has_section("language_rules"))
    read_language_rules(fields.section("language_rules"), languages, problem, notes);
  if (fields.has_section("graders")) read_graders(fields.section("graders"), languages, problem, notes);
  if (!problem.graders.empty() && !problem.harness.empty())
    fields.reject("graders", "left out, as a harness or an evaluator calls the solution");
  const Words possible = languages_that_can_solve(problem, languages);
  if (possible.empty() && !problem.graders.empty())
    fields.reject("graders", "given for a language that is on");
  if (possible.empty()) fields.reject("harness", "one of the hosts of a language that is on");

  const auto named = fields.words("languages", ", \t");
  problem.languages = problem.usable_languages = possible;
  if (!named) {
    std::erase_if(problem.languages, [&](const std::string& id) {
      return languages.at(id).on_request && !problem.graders.contains(id);
    });
  } else if (lower_case(join(*named)) != "all") {
    problem.languages.clear();
    for (const std::string& name : *named) {
      const Language* language = language_named(languages, name);
      if (language == nullptr || std::ranges::count(possible, language->id) == 0) {
        warn_of_unavailable(name, notes);
      } else if (std::ranges::count(problem.languages, language->id) == 0) {
        problem.languages.push_back(language->id);
      }
    }
    if (problem.languages.empty()) fields.reject("languages", "a list with one of " + join(possible));
    problem.usable_languages = problem.languages;
  }
}

}  // namespace judged
