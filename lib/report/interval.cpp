#include "report/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace judged::report {
namespace {

constexpr double z = 1.959963984540054;  // the normal distribution's 97.5th percentile

// The same percentile of Student's t. Past the table, its series in 1/degrees is within 0.0003.
double student_percentile(std::size_t degrees) {
  constexpr std::array table{12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622, 2.2281};
  if (degrees <= table.size()) return table[degrees - 1];
  const auto n = static_cast<double>(degrees);
  const double first = (std::pow(z, 3) + z) / 4;
  const double second = (5 * std::pow(z, 5) + 16 * std::pow(z, 3) + 3 * z) / 96;
  const double third = (3 * std::pow(z, 7) + 19 * std::pow(z, 5) + 17 * std::pow(z, 3) - 15 * z) / 384;
  return z + first / n + second / (n * n) + third / (n * n * n);
}

}  // namespace

std::optional<Interval> wilson_interval(double rate, std::size_t trials) {
  if (trials == 0) return {};
  const auto n = static_cast<double>(trials);
  const double centre = (rate * n + z * z / 2) / (n + z * z);
  const double margin = z * std::sqrt(n * rate * (1 - rate) + z * z / 4) / (n + z * z);
  return Interval{std::max(centre - margin, 0.0), std::min(centre + margin, 1.0)};
}

std::optional<Interval> student_interval(std::span<const double> values) {
  if (values.size() < 2) return {};
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double margin = student_percentile(values.size() - 1) * std::sqrt(squares / (n - 1) / n);
  return Interval{mean - margin, mean + margin};
}

std::optional<Interval> paired_interval(std::span<const double> differences, double highest) {
  auto interval = student_interval(differences);
  if (!interval) return {};
  if (interval->high - interval->low < 1e-9) {
    // Differences that are all alike show no spread. A lead gets the width that one tie would give it, and a
    // tie allows for the share of other tasks that could still go either way.
    std::vector<double> with_a_tie{differences.begin(), differences.end()};
    const double seen = std::exchange(with_a_tie[0], 0);
    const Interval other = student_interval(with_a_tie).value();
    const double unseen = 1 - std::pow(0.025, 1 / static_cast<double>(differences.size()));
    const double half = std::abs(seen) > 1e-9 ? (other.high - other.low) / 2 : unseen * highest;
    interval = {seen - half, seen + half};
  }
  return Interval{std::max(interval->low, -highest), std::min(interval->high, highest)};
}

}  // namespace judged::report
