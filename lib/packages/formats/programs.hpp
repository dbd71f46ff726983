#pragma once

#include "packages/draft.hpp"
#include "packages/formats/languages.hpp"

// A package's checkers, interactors and example solutions.
namespace judged::packages {

// Adds a source file or a folder of them to the draft's files, under `role` ("checker", "interactor" or
// "scorer"), with the package's headers that it includes. Returns the value for that key of the entry.
Json add_program(const Package& package, const std::filesystem::path& program, const std::string& role,
                 const std::string& convention, Draft& draft);

// A source file or a folder of them, for a Workshop. What keeps it from running is its `obstacle`.
PackageProgram package_program(const Package& package, const std::filesystem::path& program);
// The same of files that lie apart.
PackageProgram package_program(const Package& package, const std::string& name, const ProgramFiles& files);

bool includes_testlib(const Source& source);
bool lacks_testlib(const Source& source);

// Whether a source of the draft's checker or interactor has one of these texts. It tells which remarks are
// worth a note, and decides nothing.
bool programs_mention(const Draft& draft, const Words& texts);

// Gives `testlib` to each program that includes testlib.h and has none; without it, refuses those.
void supply_testlib(Draft& draft, const std::optional<std::string>& testlib);

// The built-in checker that does what one of testlib's does, such as "wcmp"; null if there is none.
Json stock_checker(const std::string& name);

// A file or a folder. It has a skip_reason if it is Python 2.
ExampleSolution example_solution(const Package& package, const std::filesystem::path& path,
                                 const std::string& label);

}  // namespace judged::packages
