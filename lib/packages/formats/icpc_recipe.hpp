#pragma once

#include <functional>

#include "packages/formats/settings.hpp"

// BAPCtools's generators/generators.yaml, which describes the folder data/.
namespace judged::packages {

struct TestRecipe {
  std::string name;  // below data/, such as "secret/03-large"
  std::string command;
  std::string seed_text;  // what its {seed} is the hash of
  std::int64_t tries{};
  std::string solution;
  std::string copied;                        // the files to copy, without their extensions
  std::map<std::string, std::string> given;  // the text of files, by extension
};

struct DataRecipe {
  std::map<std::string, Words> generators;  // the files of those that have several
  std::vector<TestRecipe> tests;
  std::map<std::string, std::string> settings;  // the text of each group's YAML file, by its path below data/
  std::map<std::string, std::string> included;  // the names that stand for other tests
};

// Fills in a package's {{constants}}.
using Substitution = std::function<std::string(std::string)>;

DataRecipe read_data_recipe(const Fields& root, const Substitution& with_constants);

// Makes data/ in the package's workshop, and gives that as a package. An interactive problem needs no
// answers.
Package generate_data(const Package& package, const DataRecipe& recipe, const Substitution& with_constants,
                      bool needs_answers, Words& notes);

// The extensions of a test's files that bear on judging or on the statement.
inline constexpr std::array recipe_extensions{"in",           "ans",           "out", "interaction",
                                              "in.statement", "ans.statement", "yaml"};

}  // namespace judged::packages
