#pragma once

#include "packages/formats/languages.hpp"

// What the formats of the CMS judge have in common.
namespace judged::packages {

struct CmsTask {
  using Path = std::filesystem::path;
  struct Subtask {
    std::string name;
    double score{};
    Words tests;
  };

  std::string name;  // which a solution's file has
  std::optional<Path> checker;
  std::optional<Path> manager;
  std::int64_t processes{1};
  std::optional<std::string> user_io;
  ProgramFiles graders;  // grader.cpp or stub.cpp, their kin in other languages, and headers
  std::map<std::string, Content> attachments;  // what contestants get, by file name
  std::map<std::string, TestFiles> tests;      // by name
  std::vector<Subtask> subtasks;               // none if each test has its own share
  double total_score{100};                     // if there are none
};

// Sets the draft's programs, tests, groups and samples. Gives the tests' numbers in each subtask.
std::map<std::string, std::set<std::size_t>> add_cms_task(Draft& draft, const Package& package,
                                                          const CmsTask& task);

void set_cms_limits(Draft& draft, double seconds, double megabytes);

}  // namespace judged::packages
