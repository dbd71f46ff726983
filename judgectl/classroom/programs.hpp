#pragma once

#include "judgectl/classroom/hand_in.hpp"
#include "model/source.hpp"

namespace judged::ctl {

// A source that could be a student's answer, with the headers and modules that it uses.
struct StudentsProgram {
  HandedFile* file{};
  std::vector<HandedFile*> further;
  Source source;
  std::string fault;  // why it cannot be judged
};

struct Candidates {
  std::vector<StudentsProgram> programs;
  bool may_be_of_several_students{};
};

// Among a student's files for one problem. Every other file gets its fate.
Candidates programs_among(const std::vector<HandedFile*>& files, const std::string& problem,
                          const HandIn::Signs& signs);

}  // namespace judged::ctl
