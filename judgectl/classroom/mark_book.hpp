#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "model/verdict.hpp"

namespace judged::ctl {

// Numbers within names count by their value, so that s2 comes before s10.
struct NaturalOrder {
  bool operator()(const std::string& first, const std::string& second) const;
};

struct Mark {
  std::filesystem::path file;       // empty if there is no answer
  std::optional<Verdict> verdict;   // none if the file was refused
  std::optional<double> score = 0;  // none after a machine failure
  std::string message;
};

struct Answer {
  std::vector<std::filesystem::path> files;  // that bear the problem's name, the likeliest source first
  Mark mark;
};

// Its paths start at the class's folder.
struct Student {
  std::string name;
  std::map<std::string, Answer, NaturalOrder> answers;  // by problem
  std::vector<std::filesystem::path> strays;
};

// The problem that a file or folder of this name is for, if any.
using ProblemFinder = std::function<std::optional<std::string>(const std::string& name)>;

// Reads <student>/<problem>/<problem>.* and <student>/<problem>.*. Students come in the order of their names.
// A student's links are not followed: they could lead to a classmate's answer.
std::vector<Student> read_class(const std::filesystem::path& folder, const ProblemFinder& problem_named);

// Every student gets an answer, perhaps an empty one, to each problem of the bank that any of them has.
std::vector<Student> open_mark_book(const std::filesystem::path& folder, const std::string& socket);
void fill_mark_book(std::vector<Student>& students, const std::filesystem::path& folder,
                    const std::string& socket);

}  // namespace judged::ctl
