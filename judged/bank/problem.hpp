#pragma once

#include "base/fields.hpp"
#include "judged/config/bank_paths.hpp"
#include "judged/graders/problem.hpp"
#include "model/job.hpp"

namespace judged {

// What the owner should hear about a problem that works.
struct ProblemNotes {
  std::vector<std::string> defaults;
  std::vector<std::string> warnings;
};

// Throws if the problem is broken.
Problem load_problem(const std::string& id, Fields fields, const BankPaths& paths, const Languages& languages,
                     ProblemNotes& notes);
// One that is in no bank, and so has no statement and no samples.
Problem load_problem(const std::string& id, Fields fields, const std::filesystem::path& data_dir,
                     const Languages& languages, ProblemNotes& notes);

// Without the tests' data. Throws BadValue.
Problem problem_of(const GivenTests& given, const Language& language, const Languages& languages);

}  // namespace judged
