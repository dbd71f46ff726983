// Every built-in checker against a slow, plain model of docs/verdicts.md. The input is OUTPUT|ANSWER.
#include <cmath>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "judged/graders/compare.hpp"
#include "tests/fuzz/targets.hpp"

namespace judged::fuzz {
namespace {

using Pieces = std::vector<std::string>;
constexpr std::string_view whitespace = " \t\n\v\f\r";

Reader in_steps(std::string_view text, std::size_t step) {
  return [text, step](std::span<char> buffer) mutable {
    const std::size_t count = text.copy(buffer.data(), std::min(step, buffer.size()));
    text.remove_prefix(count);
    return count;
  };
}

std::optional<double> model_number(const std::string& token) {
  if (token.empty() || token.size() > 4096 || token.find_first_not_of("0123456789+-.eE") != std::string::npos)
    return std::nullopt;
  char* end = nullptr;
  const double number = std::strtod(token.c_str(), &end);
  return *end == '\0' && std::isfinite(number) ? std::optional{number} : std::nullopt;
}

// Runs of whitespace are tokens too if they must be the same.
Pieces model_tokens(std::string_view text, const Comparison& rule) {
  Pieces tokens;
  while (!text.empty()) {
    const bool blank = whitespace.find(text[0]) != std::string::npos;
    const auto run =
        text.substr(0, blank ? text.find_first_not_of(whitespace) : text.find_first_of(whitespace));
    if (!blank || rule.same_whitespace) tokens.emplace_back(rule.ignore_case ? lower_case(run) : run);
    text.remove_prefix(run.size());
  }
  return tokens;
}

bool tokens_agree(std::string_view output, std::string_view answer, const Comparison& rule, double leeway) {
  const auto agree = [&](const std::string& given, const std::string& wanted) {
    const auto first = model_number(given);
    const auto second = model_number(wanted);
    if (!first || !second || !(rule.absolute || rule.relative)) return given == wanted;
    return std::abs(*first - *second) <=
           leeway * std::max(rule.absolute.value_or(0), rule.relative.value_or(0) * std::abs(*second));
  };
  return std::ranges::equal(model_tokens(output, rule), model_tokens(answer, rule), agree);
}

Pieces model_lines(std::string_view text) {
  Pieces lines;
  while (!text.empty()) {
    const std::string_view line = take_until(text, "\n");
    lines.emplace_back(line.substr(0, line.find_last_not_of(whitespace) + 1));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

// By doubles, which tell short numbers apart but not all.
bool decimal_lines_agree(std::string_view output, std::string_view answer) {
  const auto same_number = [](const std::string& given, const std::string& wanted) {
    return model_number(given) && model_number(given) == model_number(wanted);
  };
  for (output = trim(output), answer = trim(answer); !output.empty() && !answer.empty();) {
    const std::string_view given = trim(take_until(output, "\n"));
    const std::string_view wanted = trim(take_until(answer, "\n"));
    if (given != wanted && !std::ranges::equal(split(given), split(wanted), same_number)) return false;
  }
  return output.empty() && answer.empty();
}

std::set<std::set<std::string>> model_line_sets(std::string_view text) {
  std::set<std::set<std::string>> lines;
  for (const std::string& line : split(text, "\n")) {
    if (const Pieces words = split(line); !words.empty()) lines.emplace(words.begin(), words.end());
  }
  return lines;
}

Json with_numbers_for_flags(Json value) {
  if (value.is_boolean()) return value == true ? 1 : 0;
  if (!value.is_structured()) return value;
  for (Json& item : value) item = with_numbers_for_flags(std::move(item));
  return value;
}

std::optional<Json> model_json(std::string_view text) {
  // The library would skip a BOM, and stop at a NUL.
  if (text.starts_with(byte_order_mark) || text.find('\0') != std::string::npos) return std::nullopt;
  try {
    return with_numbers_for_flags(parse_json(text));
  } catch (const BadJson&) {
    return std::nullopt;
  }
}

// No number in it has over 15 digits, or an exponent of over two.
bool doubles_suffice(std::string_view text) {
  for (const std::string& token : split(lower_case(text), " \t\r\n,:[]{}")) {
    const std::size_t mark = token.find('e');
    if (token.find_first_not_of("0123456789+-.e") != std::string::npos) continue;
    if (token.size() > 15 || (mark != std::string::npos && token.size() - mark > 3)) return false;
  }
  return true;
}

}  // namespace

void comparison(std::string_view input) {
  const std::size_t step = 1 + input.size() % 37;
  std::string_view answer = input;
  const std::string_view output = take_until(answer, "|");
  const auto accepts = [&](const Comparison& rule) {
    const auto mismatch = compare(rule, in_steps(output, step), in_steps(answer, 38 - step));
    expect(
        !mismatch || (mismatch->output_offset <= output.size() && mismatch->answer_offset <= answer.size()),
        "a mismatch lies within both texts");
    return !mismatch;
  };
  expect(locate(in_steps(output, step), answer.size()).excerpt.size() <= 80, "an excerpt is short");
  expect(accepts({.unit = Comparison::Unit::bytes}) == (output == answer), "exact follows its model");
  expect(accepts({.unit = Comparison::Unit::lines}) == (model_lines(output) == model_lines(answer)),
         "lines follows its model");
  for (Comparison rule : {Comparison{}, Comparison{.absolute = 0.01}, Comparison{.relative = 0.01}}) {
    rule.ignore_case = input.size() % 2 == 1;
    rule.same_whitespace = input.size() % 3 == 1;
    // At the very edge of a tolerance either verdict is right.
    expect(accepts(rule) ? tokens_agree(output, answer, rule, 1.001) : !tokens_agree(output, answer, rule, 1),
           "tokens follows its model");
  }

  const bool as_sets = accepts({.whole_text_rule = same_line_sets});
  const bool same_sets = model_line_sets(output) == model_line_sets(answer);
  const bool has_digits = answer.find_first_of("0123456789") != std::string::npos;
  expect(as_sets == same_sets || (as_sets && has_digits), "line_sets follows its model, numbers aside");

  const bool as_decimals = accepts({.whole_text_rule = same_decimal_lines});
  const bool as_json = accepts({.whole_text_rule = same_json});
  const bool as_wrapped = accepts({.whole_text_rule = same_wrapped_json});
  if (!doubles_suffice(output) || !doubles_suffice(answer)) return;
  expect(as_decimals == decimal_lines_agree(output, answer), "decimal_lines follows its model");
  const auto given = model_json(output);
  const auto wanted = model_json(answer);
  if (!given || !wanted) return;
  expect(as_json == (*given == *wanted), "json follows its model");
  expect(as_wrapped == (as_json || Json::array({*given}) == *wanted), "wrapped_json follows its model");
}

}  // namespace judged::fuzz
