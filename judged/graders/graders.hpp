#pragma once

#include "base/time.hpp"
#include "judged/engine/outgoing.hpp"
#include "judged/graders/batch.hpp"
#include "judged/graders/fingerprint.hpp"

namespace judged {

// What a job that is no submission may ask for. See Batch.
struct GradingOptions {
  bool every_test{};
  bool check_syntax{true};
  std::size_t kept_output{};
  bool with_packages{};
  Checking checking{};
};

// Chooses the grader for each kind of work, and keeps what graders share. Thread-safe.
class Graders {
 public:
  Graders(const Config& config, Outgoing& outgoing)
      : config_{config}, outgoing_{outgoing}, inputs_{config.shortcuts.input_cache} {}

  // On the tests in the problem's folder, or by its evaluator.
  std::shared_ptr<Grader> for_problem(std::shared_ptr<const Problem> problem, const Language& language,
                                      Source source, const GradingOptions& options = {});
  // On `count` public inputs in place of the problem's tests, up to the first that fails.
  std::shared_ptr<Grader> for_trial(const std::shared_ptr<const Problem>& problem, const Language& language,
                                    Source source, TestSupply inputs, std::size_t count,
                                    Checking checking) const;
  // `problem` has the tests' rules.
  std::shared_ptr<Grader> for_given_tests(Problem problem, const Language& language, Source source,
                                          GivenTests given) const;

  // As a result of for_problem() has it. Throws if a test cannot be read.
  std::string problem_hash(const std::shared_ptr<const Problem>& problem, const Language& language);

  InputCache& inputs() { return inputs_; }
  // Frees what only a busy judge needs.
  void rest() {
    inputs_.files().shrink({});
    prepared_.shrink(mebibytes(64));
  }

 private:
  const Config& config_;
  Outgoing& outgoing_;
  InputCache inputs_;
  mutable PreparedTests prepared_{mebibytes(256), 2048};
  Fingerprints fingerprints_;
  Micros started_at_{time_now()};
};

}  // namespace judged
