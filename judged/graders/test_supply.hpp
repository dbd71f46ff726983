#pragma once

#include "judged/graders/input_cache.hpp"
#include "judged/graders/referee.hpp"
#include "model/job.hpp"

// Where the tests of a job come from.
namespace judged {

using TestRunner = std::function<TestResult(const TestCase&)>;
// Gives the runner the problem's test of this index. Called from several workers at once.
using TestSupply = std::function<TestResult(const Problem&, std::size_t index, const TestRunner&)>;

// From the problem's folder. A result is of one version of its test, or this throws. A bank's files may be
// edited at any time after `bank_open_since`; a job's own are not.
TestSupply tests_from_files(InputCache& inputs, std::optional<Micros> bank_open_since);

// `load` is called when the first test is wanted, and gives them normalised.
TestSupply tests_from_memory(std::function<std::vector<GivenTest>()> load);

}  // namespace judged
