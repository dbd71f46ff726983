#pragma once

#include <map>

#include "packages/draft.hpp"
#include "packages/package.hpp"

// What packages say of languages, in the ids of the bundled runtimes.
namespace judged::packages {

// For another judge's id, such as cc.cc14o2, py.pypy3 or cpp.g++17. Empty if it is none of ours.
std::string language_called(const std::string& name);
// By its extension. Empty for a header, or if it is none of ours.
std::string language_of_source(const std::filesystem::path& file);
// Whether a source has what its language starts a program with.
bool may_start_a_program(const std::filesystem::path& file, std::string_view source);
// Then a grader need not say which of its files starts the program.
bool linker_finds_entry_point(const std::string& language);

// A program's files, by their names within its folder.
using ProgramFiles = std::map<std::string, std::filesystem::path>;

ProgramFiles files_of_program(const Package& package, const std::filesystem::path& folder);

// Its sources, the entry point first. Empty unless they are in one language, and tell where it starts.
Words sources_among(const Package& package, const ProgramFiles& files);

// Code that is built with each solution, as in docs/problem-kinds.md.
struct GraderDraft {
  std::map<std::string, Content> hidden;
  std::map<std::string, Content> open;  // if there is none, the headers of hidden sources are
  std::string main;
  std::string solution;
  std::optional<Words> linked;
};

// One for python3 serves pypy3 too.
void add_grader(Draft& draft, const std::string& language, GraderDraft grader);
// For files that say nothing of their entry point. The solution is then named `solution`, with an extension.
GraderDraft grader_of_files(const Package& package, const std::string& language, const ProgramFiles& files);

// `key` is time_factor or memory_factor.
void set_language_factor(Draft& draft, const std::string& language, const std::string& key, double factor);
// Those of `names` that are ours. Refuses the problem if none is.
void set_languages(Draft& draft, const Words& names);

}  // namespace judged::packages
