#pragma once

#include "packages/formats/languages.hpp"

namespace judged::packages {

struct ScriptedProgram {
  Words sources;
  Words compiler_options;
};

// What a program's `build` and `run` scripts would start, if they only compile and start the sources beside
// them. It then takes them out of `files`, and they need not be run.
std::optional<ScriptedProgram> read_program_scripts(const Package& package, ProgramFiles& files);

}  // namespace judged::packages
