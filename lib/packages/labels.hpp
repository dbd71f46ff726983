#pragma once

#include "model/result.hpp"
#include "packages/draft.hpp"

namespace judged::packages {

// All that a package may mean by these verdicts: its RE, for one, covers MLE too.
Expectation::Verdicts widened(Expectation::Verdicts verdicts);

// Some test has one of the `required` verdicts, and the others are AC, one of those, or `also_permitted`.
Expectation expecting(const Expectation::Verdicts& required, Expectation::Verdicts also_permitted = {});

// As DOMjudge does, takes the verdicts after @EXPECTED_RESULTS@ in a solution's source in place of its label.
void read_expected_results(ExampleSolution& solution);

// ": " and the compiler's first error, or nothing.
std::string first_error_in(const std::string& compile_output);

// Why a judged solution does not meet the expectations; "" if it does.
std::string unmet_expectation(const std::vector<Expectation>& expectations, const Result& result);

}  // namespace judged::packages
