#include "packages/formats/languages.hpp"

#include <fmt/core.h>

#include "base/file.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_files_of_a_program = 256;

struct KnownLanguage {
  const char* id;
  const char* other_names;
  const char* extensions;
  const char* sign_of_main;  // in the source where a program starts
};

constexpr std::array known_languages{KnownLanguage{"cpp", "cc c++ cxx cppgmp", ".cpp .cc .cxx .c++", "main("},
                                     KnownLanguage{"c", "cgmp", ".c", "main("},
                                     KnownLanguage{"python3", "py python", ".py .py3", "__main__"},
                                     KnownLanguage{"pypy3", "pypy", "", ""},
                                     KnownLanguage{"java", "", ".java", "void main"},
                                     KnownLanguage{"kotlin", "kt", ".kt", "fun main"},
                                     KnownLanguage{"go", "golang", ".go", "func main"},
                                     KnownLanguage{"rust", "rs", ".rs", "fn main"},
                                     KnownLanguage{"csharp", "cs c#", ".cs", " Main("},
                                     KnownLanguage{"pascal", "pas", ".pas .pp", "program "},
                                     KnownLanguage{"bash", "sh", ".sh", "#!"},
                                     KnownLanguage{"javascript", "js", ".js", "process.stdin"},
                                     KnownLanguage{"typescript", "ts", ".ts", "process.stdin"}};

void gather_files(const Package& package, const fs::path& folder, const fs::path& inner,
                  ProgramFiles& files) {
  for (const fs::path& entry : package.list(folder)) {
    if (files.size() > max_files_of_a_program)
      unsupported("programs of more than 256 files, as in " + package.shown(folder));
    if (fs::is_directory(entry) && !fs::is_symlink(entry)) {
      gather_files(package, entry, inner / entry.filename(), files);
    } else {
      files[inner / entry.filename()] = entry;
    }
  }
}

// Empty unless exactly one is named so, or else has the sign.
std::string entry_point_among(const Package& package, const ProgramFiles& files, const Words& sources) {
  Words named;
  Words marked;
  for (const std::string& name : sources) {
    if (is_one_of(lower_case(fs::path{name}.stem().native()), "main __main__")) named.push_back(name);
    if (may_start_a_program(name, read_file(package.file(files.at(name))))) marked.push_back(name);
  }
  return named.size() == 1 ? named[0] : marked.size() == 1 ? marked[0] : "";
}

void add_grader_folder(Draft& draft, const fs::path& folder, const std::map<std::string, Content>& files,
                       Json& fields) {
  if (!files.empty()) fields[folder.filename()] = folder;
  for (const auto& [name, content] : files) draft.files[folder / name] = content;
}

}  // namespace

std::string language_called(const std::string& name) {
  const std::string lower = lower_case(name);
  for (const char* old : {"py2", "python2", "python.2"}) {
    if (lower.find(old) != std::string::npos) return "";
  }
  if (lower.find("pypy") != std::string::npos) return "pypy3";
  const std::string family = lower.substr(0, lower.find_first_of(".0123456789"));
  for (const KnownLanguage& known : known_languages) {
    if (family == known.id || is_one_of(family, known.other_names)) return known.id;
  }
  return "";
}

std::string language_of_source(const fs::path& file) {
  if (file.extension() == ".C") return "cpp";
  for (const KnownLanguage& known : known_languages) {
    if (is_one_of(extension_of(file), known.extensions)) return known.id;
  }
  return "";
}

bool may_start_a_program(const fs::path& file, std::string_view source) {
  const auto* known = std::ranges::find(known_languages, language_of_source(file), &KnownLanguage::id);
  return known == known_languages.end() ||
         replace_all(std::string{source}, "main (", "main(").find(known->sign_of_main) != std::string::npos;
}

bool linker_finds_entry_point(const std::string& language) {
  return is_one_of(language, "c cpp csharp go kotlin");
}

ProgramFiles files_of_program(const Package& package, const fs::path& folder) {
  ProgramFiles files;
  gather_files(package, folder, "", files);
  return files;
}

Words sources_among(const Package& package, const ProgramFiles& files) {
  std::map<std::string, Words> by_language;
  for (const auto& [name, path] : files) by_language[language_of_source(name)].push_back(name);
  by_language.erase("");
  if (by_language.size() > 1) by_language.erase("bash");  // which then only builds it
  if (by_language.size() != 1) return {};
  Words sources = by_language.begin()->second;
  if (sources.size() == 1) return sources;
  const std::string entry = entry_point_among(package, files, sources);
  if (entry.empty())
    return is_one_of(by_language.begin()->first, "c cpp csharp go java kotlin") ? sources : Words{};
  std::iter_swap(sources.begin(), std::ranges::find(sources, entry));
  return sources;
}

void add_grader(Draft& draft, const std::string& language, GraderDraft grader) {
  const auto has_source = [](const auto& file) { return !language_of_source(file.first).empty(); };
  if (grader.open.empty() && std::ranges::any_of(grader.hidden, has_source)) {
    for (const auto& [name, content] : grader.hidden) {
      if (!is_one_of(extension_of(name), ".h .hh .hpp") || name == "testlib.h") continue;
      grader.open[name] = content;
      draft.notes.push_back(
          fmt::format("Models are given {}, as the interface of the grader for {}.", name, language));
    }
  }
  if (grader.open.empty() && !grader.hidden.empty())
    draft.notes.push_back("Models are given nothing of the grader for " + language +
                          ", so run_test builds without it. Add a public folder to change that.");
  Json fields = Json::object();
  add_grader_folder(draft, fs::path{"grader"} / language / "hidden", grader.hidden, fields);
  add_grader_folder(draft, fs::path{"grader"} / language / "public", grader.open, fields);
  if (!grader.main.empty()) fields.update({{"main", grader.main}, {"solution", grader.solution}});
  if (grader.linked) fields["link"] = *grader.linked;
  draft.entry["graders"][language] = fields;
  if (language == "python3") draft.entry["graders"].emplace("pypy3", fields);
}

GraderDraft grader_of_files(const Package& package, const std::string& language, const ProgramFiles& files) {
  GraderDraft grader;
  Words sources;
  for (const auto& [name, path] : files) {
    grader.hidden[name] = package.file(path);
    if (language_of_source(name) == (language == "pypy3" ? "python3" : language)) sources.push_back(name);
  }
  if (!linker_finds_entry_point(language)) grader.main = entry_point_among(package, files, sources);
  if (!grader.main.empty()) grader.solution = "solution" + extension_of(grader.main);
  return grader;
}

void set_language_factor(Draft& draft, const std::string& language, const std::string& key, double factor) {
  if (factor < 0.1 || factor > 100)
    bad_package("The " + key + " of " + language + " must be 0.1 to 100. Correct it.");
  if (factor != 1) draft.entry["language_rules"][language][key] = factor;
}

void set_languages(Draft& draft, const Words& names) {
  std::set<std::string> ours;
  for (const std::string& name : names) ours.insert(language_called(name));
  ours.erase("");
  if (ours.empty()) unsupported("any of the languages that it allows (" + some_of(names) + ")");
  draft.entry["languages"] = ours;
}

}  // namespace judged::packages
