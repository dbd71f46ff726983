#include "packages/formats/hydro_languages.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

void read_hydro_rates(Draft& draft, const Fields& rates, const std::string& key) {
  std::map<std::string, double> factors;
  for (const std::string& name : rates.all_keys()) {
    const std::string language = language_called(name);
    // Hydro has several compilers for a language. A rate that is not read becomes a note.
    if (language.empty() || factors.contains(language)) {
      rates.ignore_if(name, language.empty() ? 1 : factors[language]);
    } else {
      set_language_factor(draft, language, key, factors[language] = rates.positive(name).value_or(1));
    }
  }
}

// Hydro only copies them. Its compile.sh, if there is one, names those that are compiled.
void add_user_extra_files(Draft& draft, const Package& package, const fs::path& data, const Words& names) {
  GraderDraft grader{.linked = Words{}};
  const auto script = std::ranges::find(names, "compile.sh");
  const Words compiled =
      script == names.end() ? Words{} : split(package.text(data / *script), " \t\r\n\"'/;");
  for (const std::string& name : names) {
    if (name == "execute.sh")
      unsupported("execute.sh among user_extra_files, which would run in each solution's place");
    if (name == "compile.sh") continue;
    const std::string file = fs::path{name}.filename();
    grader.hidden[file] = package.file(data / name);
    if (!language_of_source(file).empty() && std::ranges::count(compiled, file) > 0)
      grader.linked->push_back(file);
  }
  if (script != names.end()) {
    draft.notes.push_back("compile.sh is not run. A solution is compiled as usual, with " +
                          (grader.linked->empty() ? "no other source" : join(*grader.linked)) + ".");
  }
  add_grader(draft, "default", std::move(grader));
}

}  // namespace

void set_hydro_languages(Draft& draft, const Package& package, const fs::path& data, const Fields& config) {
  read_hydro_rates(draft, config.section("time_limit_rate"), "time_factor");
  read_hydro_rates(draft, config.section("memory_limit_rate"), "memory_factor");
  if (const Words names = config.words("langs").value_or(Words{}); !names.empty())
    set_languages(draft, names);
  if (const Words names = config.words("user_extra_files").value_or(Words{}); !names.empty())
    add_user_extra_files(draft, package, data, names);
}

}  // namespace judged::packages
