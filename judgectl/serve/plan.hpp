#pragma once

#include <filesystem>

#include "judgectl/cli/arguments.hpp"
#include "judgectl/serve/children.hpp"

namespace judged::ctl {

// How `judgectl serve` starts its two programs.
struct ServePlan {
  ChildPlan daemon;
  ChildPlan gateway;
  std::filesystem::path socket;
  std::optional<std::filesystem::path> kept_state;  // the daemon's, unless it is temporary
  std::optional<std::string> new_token;             // unless the caller gave one
  Words warnings;
  std::vector<Fd> secrets;  // lent to the gateway
};

// Checks the arguments, and makes the files that they leave open in `folder`.
ServePlan plan_serving(const Arguments& arguments, const std::filesystem::path& folder);

}  // namespace judged::ctl
