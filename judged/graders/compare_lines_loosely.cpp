// The benchmarks' rules for standard output, and tokens in any order.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "judged/graders/exact_decimal.hpp"
#include "judged/graders/whole_text_rules.hpp"

namespace judged {
namespace {

// Each of these takes a trimmed text, and leaves none that starts with what it skips.
std::string_view take_trimmed_line(std::string_view& rest) { return trim(take_line(rest)); }
std::string_view take_filled_line(std::string_view& rest) {
  const std::string_view line = take_trimmed_line(rest);
  rest = trim(rest);
  return line;
}

template <class Take, class Same>
bool all_pieces_agree(std::string_view output, std::string_view answer, Take take, Same same) {
  while (!output.empty() && !answer.empty()) {
    if (!same(take(output), take(answer))) return false;
  }
  return output.empty() && answer.empty();
}

bool are_equal_decimals(std::string_view given, std::string_view wanted) {
  const auto number = ExactDecimal::parse(given);
  return number && number == ExactDecimal::parse(wanted);
}

bool are_close_numbers(std::string_view given, std::string_view wanted) {
  const auto first = parse_decimal(given);
  const auto second = parse_decimal(wanted);
  return first && second && std::abs(*first - *second) <= 1e-8 + 1e-5 * std::abs(*second);
}

// The line's distinct words, sorted. Nothing if they are to be rounded and one is no number.
std::optional<std::string> word_set_of(std::string_view line, bool rounded) {
  std::set<std::string> words;
  while (!line.empty()) {
    const std::string_view word = take_token(line);
    const auto number = rounded ? parse_decimal(word) : std::nullopt;
    if (rounded && !number) return std::nullopt;
    words.insert(number ? fmt::format("{:.3f}", std::abs(*number) < 5e-4 ? 0 : *number) : std::string{word});
  }
  return join({words.begin(), words.end()}, " ");
}

bool have_same_word_sets(std::string_view output, std::string_view answer, bool rounded) {
  std::set<std::string> wanted;
  while (!answer.empty()) {
    auto words = word_set_of(take_filled_line(answer), rounded);
    if (!words) return false;
    wanted.insert(std::move(*words));
  }
  std::set<const std::string*> seen;
  while (!output.empty()) {
    const auto words = word_set_of(take_filled_line(output), rounded);
    const auto found = words ? wanted.find(*words) : wanted.end();
    if (found == wanted.end()) return false;
    seen.insert(&*found);
  }
  return seen.size() == wanted.size();
}

// Stops after `most` of them.
std::vector<std::string_view> sorted_tokens(std::string_view text, std::size_t most) {
  std::vector<std::string_view> tokens;
  for (text = trim(text); !text.empty() && tokens.size() < most;) tokens.push_back(take_token(text));
  std::ranges::sort(tokens);
  return tokens;
}

}  // namespace

bool same_unordered_tokens(std::string_view output, std::string_view answer) {
  const auto wanted = sorted_tokens(answer, SIZE_MAX);
  return sorted_tokens(output, wanted.size() + 1) == wanted;
}

bool same_decimal_lines(std::string_view output, std::string_view answer) {
  return all_pieces_agree(trim(output), trim(answer), take_trimmed_line, [](auto given, auto wanted) {
    return given == wanted || all_pieces_agree(given, wanted, take_token, are_equal_decimals);
  });
}

bool same_close_tokens(std::string_view output, std::string_view answer) {
  return all_pieces_agree(trim(output), trim(answer), take_token, [](auto given, auto wanted) {
    if (given == wanted || lower_case(given) == lower_case(wanted)) return true;
    // A double cannot tell large numbers apart.
    constexpr double largest_exact = 9e15;
    const auto first = parse_decimal(given);
    const auto second = parse_decimal(wanted);
    if (!first || !second) return false;
    return std::abs(*second) < largest_exact ? std::abs(*first - *second) < 1e-5
                                             : are_equal_decimals(given, wanted);
  });
}

bool same_when_trimmed(std::string_view output, std::string_view answer) {
  return trim(output) == trim(answer);
}

bool contains_answer(std::string_view output, std::string_view answer) {
  answer = trim(answer);
  return ::memmem(output.data(), output.size(), answer.data(), answer.size()) != nullptr;
}

bool same_line_sets(std::string_view output, std::string_view answer) {
  output = trim(output);
  answer = trim(answer);
  return output == answer || all_pieces_agree(output, answer, take_filled_line, are_close_numbers) ||
         have_same_word_sets(output, answer, false) || have_same_word_sets(output, answer, true);
}

}  // namespace judged
