#pragma once

#include <string>
#include <vector>

namespace judged::ctl {

// An assert for each example in `prompt` that calls `function` on literals and gives a literal result, either
// on its own line, as in `f(1) => 2`, or on the next, as in a doctest.
std::vector<std::string> docstring_examples(const std::string& prompt, const std::string& function);

// Those, after a check that the function is there.
std::string docstring_checks(const std::string& prompt, const std::string& function);

}  // namespace judged::ctl
