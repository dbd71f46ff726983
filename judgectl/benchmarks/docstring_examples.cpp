#include "judgectl/benchmarks/docstring_examples.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"

namespace judged::ctl {
namespace {

using Rest = std::string_view;

bool take_word(Rest& rest, std::string_view word) {
  if (!rest.starts_with(word)) return false;
  rest = trim(rest.substr(word.size()));
  return true;
}

bool take_literal(Rest& rest, int depth);

bool take_literals(Rest& rest, std::string_view closing, int depth) {
  while (!take_word(rest, closing)) {
    if (!take_literal(rest, depth + 1)) return false;
    if (closing == "}" && take_word(rest, ":") && !take_literal(rest, depth + 1)) return false;
    if (!take_word(rest, ",") && !rest.starts_with(closing)) return false;
  }
  return true;
}

bool take_number(Rest& rest) {
  const std::size_t sign = rest.starts_with('-') ? 1 : 0;
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789.", sign));
  const std::string_view digits = number.substr(sign);
  const auto points = std::ranges::count(digits, '.');
  const bool zero_padded = points == 0 && digits.size() > 1 && digits.front() == '0';
  return points <= 1 && std::ssize(digits) > points && !zero_padded && take_word(rest, number);
}

bool take_literal(Rest& rest, int depth) {
  if (rest.empty() || depth > 16) return false;
  if (take_word(rest, "(")) return take_literals(rest, ")", depth);
  if (take_word(rest, "[")) return take_literals(rest, "]", depth);
  if (take_word(rest, "{")) return take_literals(rest, "}", depth);
  if (rest.front() != '"' && rest.front() != '\'')
    return take_word(rest, "True") || take_word(rest, "False") || take_word(rest, "None") ||
           take_number(rest);
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest.front()) end += rest[end] == '\\' ? 2 : 1;
  return end < rest.size() && take_word(rest, rest.substr(0, end + 1));
}

std::optional<std::string> example_as_assert(Rest line, Rest next_line, const std::string& function) {
  constexpr std::array signs{"==>", "==", "=>",        "# =>",    "->",
                             "➞",   "=",  "# returns", "returns", "should return"};
  const bool doctest = take_word(line, ">>>");
  take_word(line, "*");
  Rest rest = line;
  if (!take_word(rest, function) || !take_word(rest, "(") || !take_literals(rest, ")", 0))
    return std::nullopt;
  const std::string call{trim(line.substr(0, line.size() - rest.size()))};
  if (doctest && rest.empty()) {
    rest = next_line;
  } else if (std::ranges::none_of(signs, [&](const char* sign) { return take_word(rest, sign); })) {
    return std::nullopt;
  }
  const Rest result = rest;
  if (!take_literal(rest, 0) || !(rest.empty() || rest.starts_with('#'))) return std::nullopt;
  return "assert " + call + " == " + std::string{trim(result.substr(0, result.size() - rest.size()))};
}

}  // namespace

std::vector<std::string> docstring_examples(const std::string& prompt, const std::string& function) {
  std::vector<std::string> asserts;
  const auto lines = split(prompt, "\n");
  for (std::size_t index = 0; index + 1 < lines.size(); ++index) {
    if (auto found = example_as_assert(trim(lines[index]), trim(lines[index + 1]), function))
      asserts.push_back(std::move(*found));
  }
  return asserts;
}

std::string docstring_checks(const std::string& prompt, const std::string& function) {
  Words examples = docstring_examples(prompt, function);
  examples.insert(examples.begin(), "assert callable(" + function + ")");
  return join(examples, "\n");
}

}  // namespace judged::ctl
