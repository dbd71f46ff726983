#pragma once

#include <optional>
#include <span>

// 95% confidence intervals.
namespace judged::report {

struct Interval {
  double low{};
  double high{};
};

// Wilson's score interval for a `rate` seen over `trials`. Nothing without a trial.
std::optional<Interval> wilson_interval(double rate, std::size_t trials);

// Student's interval for the mean of `values`. Nothing for fewer than two.
std::optional<Interval> student_interval(std::span<const double> values);

// The same for the mean of differences between two scores from 0 to `highest`, taken on the same tasks.
std::optional<Interval> paired_interval(std::span<const double> differences, double highest = 1);

}  // namespace judged::report
