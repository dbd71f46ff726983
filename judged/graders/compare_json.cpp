// Equality of JSON values as Python has it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/raw_json.hpp"
#include "base/text.hpp"
#include "judged/graders/exact_decimal.hpp"
#include "judged/graders/whole_text_rules.hpp"

namespace judged {
namespace {

constexpr int deepest_compared_json = 200;

// An integer is exact; any other number is the double nearest to it.
std::optional<ExactDecimal> json_number(std::string_view text) {
  if (text == "true" || text == "false") return ExactDecimal::parse(text == "true" ? "1" : "0");
  auto exact = ExactDecimal::parse(text);
  if (!exact || text.find_first_of(".eE") == std::string_view::npos) return exact;
  const double nearest = std::strtod(std::string{text}.c_str(), nullptr);
  return ExactDecimal::parse(std::abs(nearest) < 1e15 ? fmt::format("{}", nearest)
                                                      : fmt::format("{:.3f}", nearest));
}

bool json_values_agree(std::string_view given, std::string_view wanted, int depth = 0) {
  if (given == wanted) return true;
  if (depth > deepest_compared_json) return false;
  const auto agree = [depth](auto first, auto second) { return json_values_agree(first, second, depth + 1); };
  const auto both_start_with = [&](char byte) { return given.starts_with(byte) && wanted.starts_with(byte); };
  if (both_start_with('"')) return raw_json::unquoted(given) == raw_json::unquoted(wanted);
  if (both_start_with('[')) return std::ranges::equal(raw_json::items(given), raw_json::items(wanted), agree);
  if (both_start_with('{')) {
    return std::ranges::equal(raw_json::members(given), raw_json::members(wanted),
                              [&](const auto& first, const auto& second) {
                                return first.first == second.first && agree(first.second, second.second);
                              });
  }
  const auto number = json_number(wanted);
  return number && number == json_number(given);
}

bool json_texts_agree(std::string_view output, std::string_view answer, bool may_be_wrapped) {
  output = trim(output);
  answer = trim(answer);
  try {
    if (json_values_agree(output, answer)) return true;
    if (!may_be_wrapped || !answer.starts_with('[')) return false;
    const auto items = raw_json::items(answer);
    return items.size() == 1 && json_values_agree(output, items.front());
  } catch (const raw_json::Malformed&) {
    return false;
  }
}

}  // namespace

bool same_json(std::string_view output, std::string_view answer) {
  return json_texts_agree(output, answer, false);
}

bool same_wrapped_json(std::string_view output, std::string_view answer) {
  return json_texts_agree(output, answer, true);
}

}  // namespace judged
