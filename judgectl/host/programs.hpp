#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/fd.hpp"

namespace judged::ctl {

// The absolute path of a program that is installed beside this one. Throws Refusal if it is not there.
std::filesystem::path sibling_program(const std::string& name);

struct Pipe {
  Pipe();

  Fd reading;
  Fd writing;
};

// Points into `words`, and ends with null.
std::vector<char*> as_argv(std::vector<std::string>& words);

// Runs a program, without a shell, and returns its standard output. It shares our standard error.
std::string output_of(std::vector<std::string> argv);

}  // namespace judged::ctl
