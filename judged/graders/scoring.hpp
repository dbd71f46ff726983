#pragma once

#include <functional>

#include "judged/graders/problem.hpp"
#include "model/result.hpp"

namespace judged {

// Which tests a failure has made needless.
class Stops {
 public:
  explicit Stops(const Problem& problem) : problem_{problem}, in_group_(problem.groups.size(), SIZE_MAX) {}

  void note(std::size_t test, Verdict verdict);
  bool skips(std::size_t test) const {
    return test > std::min(in_problem_, in_group_[problem_.tests[test].group]);
  }

 private:
  const Problem& problem_;
  std::size_t in_problem_{SIZE_MAX};
  std::vector<std::size_t> in_group_;
};

// Of a test or a group, as a part of a group.
struct Standing {
  Verdict verdict{};
  double score{};
};

// For a group whose scoring is custom.
using Scorer = std::function<Standing(const Group&, const std::vector<Standing>& parts)>;

// Sets the score, the groups' scores and the final verdict from the tests' results. A test after a stop earns
// nothing even if it happened to run, and is marked as skipped unless `show_every_test`.
void score(Result& result, const Problem& problem, const std::vector<Verdict>& failure_priority,
           bool show_every_test = false, const Scorer& scorer = {});

}  // namespace judged
