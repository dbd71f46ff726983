#pragma once

#include <bitset>
#include <optional>
#include <string_view>

#include "model/verdict.hpp"

namespace judged::report {

// Only in capitals, and only those that a submission can end in.
std::optional<Verdict> judged_verdict(std::string_view word);

// What a log line's test_summary says about the points of a submission.
class TestSummary {
 public:
  // An entry of the object form, such as "WA": 2, "passed": 3 or "total": 4.
  void add(std::string_view name, double count);
  // The string form, such as "AC:3 WA:1", "3 AC, 1 WA" or "3/4 passed".
  void add_text(std::string_view text);

  bool names_a_status() const { return statuses_.any(); }
  bool has_failing_point() const;
  bool all_passed() const { return passed_ > 0 && !has_failing_point(); }
  // These two give nothing where the summary does not say.
  std::optional<Verdict> gravest_failure() const;
  std::optional<Verdict> sole_failure() const;

 private:
  bool has(Verdict verdict) const { return statuses_[static_cast<std::size_t>(verdict)]; }

  std::bitset<verdict_names.size()> statuses_;
  double passed_{};
  double failed_{};
  double total_{};
};

}  // namespace judged::report
