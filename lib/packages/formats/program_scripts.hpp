#pragma once

#include <map>

#include "base/text.hpp"
#include "packages/package.hpp"

namespace judged::packages {

// A program's files, by their names within its folder.
using ProgramFiles = std::map<std::string, std::filesystem::path>;

struct ScriptedProgram {
  Words sources;
  Words compiler_options;
};

// What a program's `build` and `run` scripts would start; nothing if it has neither. They are never run, so
// one that does more than compile and start the sources beside it is refused. Takes them out of `files`.
std::optional<ScriptedProgram> read_program_scripts(const Package& package, ProgramFiles& files);

}  // namespace judged::packages
