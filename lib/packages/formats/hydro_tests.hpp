#pragma once

#include "packages/draft.hpp"
#include "packages/package.hpp"

// How Hydro finds the tests that its config does not list.
namespace judged::packages {

struct HydroTest {
  TestFiles files;
  std::optional<double> subtask;  // if its name gives one, as x2-3.in does
  double number{};
};

// In the order of judging. Letters' case does not matter.
std::vector<HydroTest> hydro_tests_by_name(const Package& package, const std::filesystem::path& folder,
                                           bool need_answers);

}  // namespace judged::packages
