#pragma once

#include "packages/draft.hpp"

namespace judged::packages {

// The verdicts that one of a package's stands for: RTE, for one, covers MLE too.
Expectation::Verdicts verdicts_named(const Words& names);

// Some test has one of the `required` verdicts, and the others are AC, one of those, or `also_permitted`.
Expectation expecting(const Words& required, const Words& also_permitted = {});

// Why a judged solution does not meet the expectations; "" if it does.
std::string unmet_expectation(const std::vector<Expectation>& expectations, const Json& judged);

}  // namespace judged::packages
