#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace judged {

using Micros = std::chrono::microseconds;

struct Bytes {
  std::uint64_t count{};
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one with a pointer
  auto operator<=>(const Bytes&) const = default;
};

// Of one run.
struct Limits {
  Micros cpu{};
  Micros wall{};  // time spent waiting for a core does not count
  Bytes memory{};

  bool operator==(const Limits&) const = default;
};

constexpr Bytes kibibytes(std::uint64_t count) { return {count << 10U}; }
constexpr Bytes mebibytes(std::uint64_t count) { return {count << 20U}; }

constexpr double to_mebibytes(Bytes size) { return static_cast<double>(size.count) / (1U << 20U); }
constexpr std::uint64_t to_kibibytes(Bytes size) { return (size.count + 1023) >> 10U; }

constexpr double to_seconds(Micros time) { return std::chrono::duration<double>{time}.count(); }
constexpr Micros from_seconds(double seconds) {
  return std::chrono::round<Micros>(std::chrono::duration<double>{seconds});
}

}  // namespace judged
