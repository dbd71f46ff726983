#include "model/yes_no_tokens.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace judged {
namespace {

// With the words yes and no in lower case, also where they are only a part of it.
std::string with_plain_answers(std::string_view token) {
  const auto is_letter = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  std::string plain;
  while (!token.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(token, is_letter) - token.begin());
    const std::string_view word = token.substr(0, std::max<std::size_t>(length, 1));
    const std::string lower = lower_case(word);
    plain += lower == "yes" || lower == "no" ? lower : word;
    token.remove_prefix(word.size());
  }
  return plain;
}

}  // namespace

bool same_yes_no_tokens(std::string_view output, std::string_view answer) {
  for (output = trim(output), answer = trim(answer); !output.empty() || !answer.empty();) {
    const std::string_view got = take_token(output);
    const std::string_view want = take_token(answer);
    if (got != want && (got.size() != want.size() || with_plain_answers(got) != with_plain_answers(want)))
      return false;
  }
  return true;
}

}  // namespace judged
