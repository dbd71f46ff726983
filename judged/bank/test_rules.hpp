#pragma once

#include "judged/bank/problem.hpp"
#include "model/codec.hpp"

namespace judged {

// The built-in checker under the key `checker`.
Comparison read_comparison(Fields& problem);

// Without options. Throws BadValue.
Comparison comparison_named(const std::string& name);

// What a group or an override changes.
TestRules read_rules(Fields& fields, const Problem& problem, TestRules otherwise);

}  // namespace judged
