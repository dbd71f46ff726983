#pragma once

#include "base/fields.hpp"
#include "packages/draft.hpp"
#include "packages/package.hpp"

// The programs with which Polygon makes and validates tests.
namespace judged::packages {

struct PolygonTest {
  std::string input;  // paths within the package
  std::string answer;
  std::string command;
  std::string from_file;  // if the command writes several tests
  std::string group;
};

// Adds the tests to the draft. Those that the package lacks are generated, and so are their answers.
void add_polygon_tests(Draft& draft, const Package& package, const Fields& problem,
                       const std::vector<PolygonTest>& tests);

void add_polygon_validators(Draft& draft, const Package& package, const Fields& problem,
                            const std::string& testset, const std::vector<PolygonTest>& tests);

// Of a <source> element.
bool is_polygon_python2(const Fields& source);

}  // namespace judged::packages
