#pragma once

#include "judgectl/cli/command.hpp"
#include "judgectl/import/examples.hpp"
#include "judgectl/import/test_checks.hpp"

namespace judged::ctl {

struct VerifiedExample : ExampleResult {
  std::optional<double> too_close;  // the seconds of a TLE example that ends within the format's margin
  bool clears_margin{};
};

struct PackageFindings {
  Validation validation;
  std::vector<TestFault> rejected_answers;
  std::vector<Words> duplicates;
  std::vector<VerifiedExample> examples;
};

// What `verify` prints.
class Verification {
 public:
  Verification();

  void add(const packages::Draft& draft, const PackageFindings& findings);
  void add_failure(const std::string& origin, const Refusal& refusal);
  Printout printout();

 private:
  // Gives the time of the slowest accepted run.
  std::optional<double> add_examples(const packages::Draft& draft,
                                     const std::vector<VerifiedExample>& results);
  void add_validation(const packages::Draft& draft, const Validation& validation);
  void add_rejected_answers(const packages::Draft& draft, const std::vector<TestFault>& rejected,
                            bool has_accepted);
  void add_faults(const char* key, const std::string& problem, const std::vector<TestFault>& faults,
                  const std::string& wording);
  void warn(const std::string& problem, const std::string& message);

  Json data_;
  Page page_;
  std::size_t mismatches_{};
  std::size_t validators_run_{};
  std::size_t broken_validators_{};
};

}  // namespace judged::ctl
