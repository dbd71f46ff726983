#pragma once

#include "packages/workshop.hpp"

// What `verify` checks of a package's tests.
namespace judged::ctl {

struct TestFault {
  std::string test;
  std::string message;
  std::string validator;
};

struct Validation {
  struct NotRun {
    std::string validator;
    std::string reason;
    bool is_broken{};  // else judged lacks the means
  };

  std::size_t validators_run{};
  std::vector<NotRun> not_run;
  std::vector<TestFault> invalid;
};

Validation validate_inputs(const packages::Draft& draft, const packages::Workshop& workshop);

// The answers that its custom checker does not accept.
std::vector<TestFault> rejected_answers(const packages::Draft& draft, const std::string& socket);

// The names of tests that have the same input. A link to another test is meant so.
std::vector<Words> duplicate_tests(const packages::Draft& draft);

}  // namespace judged::ctl
