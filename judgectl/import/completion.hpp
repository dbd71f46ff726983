#pragma once

#include "judgectl/cli/command.hpp"
#include "judgectl/import/discovery.hpp"
#include "packages/workshop.hpp"

namespace judged::ctl {

// The options that import and verify share.
std::vector<Parameter> with_package_parameters(std::vector<Parameter> own);

// Hands on each of its problems. The workshop has generated its tests, and can run its other programs.
void read_package(const FoundPackage& found, const Arguments& arguments,
                  const std::function<void(packages::Draft&, const packages::Workshop&)>& take);

// Gives a draft what its package left open: testlib.h and the time limits. A limit that is neither stated nor
// given is derived through the daemon, or else assumed; a note says which. Refuses limits that no bank takes.
void complete(packages::Draft& draft, const Arguments& arguments);

// The entry with another CPU limit, and a wall limit to go with it.
Json with_time_limit(Json entry, double seconds);

}  // namespace judged::ctl
