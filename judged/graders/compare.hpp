#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "judged/graders/whole_text_rules.hpp"

namespace judged {

// Fills part of a buffer of at least 8 bytes and returns how much, or 0 at the end.
using Reader = std::function<std::size_t(std::span<char>)>;

// A built-in checker.
struct Comparison {
  bool operator==(const Comparison&) const = default;

  enum class Unit { tokens, lines, bytes, exact_lines };
  Unit unit{};
  std::optional<double> absolute;
  std::optional<double> relative;
  bool ignore_case{};
  bool same_whitespace{};
  bool same_lines{};                // tokens may not move to another line
  bool ignore_blank_end{};          // for exact_lines
  WholeTextRule whole_text_rule{};  // replaces all the above
};

struct Mismatch {
  std::uint64_t output_offset{};
  std::uint64_t answer_offset{};
};

// Streams both sides in constant memory, and stops at the first mismatch. A whole-text rule holds both.
std::optional<Mismatch> compare(const Comparison& comparison, const Reader& output, const Reader& answer);

struct Place {
  std::uint64_t line{1};
  std::uint64_t column{1};  // in characters
  std::string excerpt;      // at most 80 bytes of the line, around the place
};

Place locate(const Reader& text, std::uint64_t offset);

}  // namespace judged
