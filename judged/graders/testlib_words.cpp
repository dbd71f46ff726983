#include "judged/graders/testlib_words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace judged {
namespace {

constexpr std::string_view partly_word = "partially correct (";
constexpr std::string_view points_word = "points ";
constexpr int failure_exit_code = 3;
constexpr int points_exit_code = 7;

struct PlainWord {
  std::string_view word;
  int exit_code;
  Verdict verdict;
};

constexpr std::array<PlainWord, 6> plain_words{{{"ok ", 0, Verdict::AC},
                                                {"wrong answer ", 1, Verdict::WA},
                                                {"wrong output format ", 2, Verdict::PE},
                                                {"FAIL ", failure_exit_code, Verdict::IE},
                                                {"wrong output format ", 4, Verdict::PE},
                                                {"unexpected eof ", 8, Verdict::PE}}};

std::string_view after_first(std::string_view text, char letter) {
  const std::size_t place = text.find(letter);
  return place == std::string_view::npos ? "" : text.substr(place + 1);
}

// Infinite if there is none.
double number_in(const TestlibWord& word) {
  double number = std::numeric_limits<double>::infinity();
  const std::string_view score = word.score.value_or("");
  std::from_chars(score.begin(), score.end(), number);
  return number;
}

int leading_integer(std::string_view text) {
  int number = -1;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// `text` starts with the word, if it is one that gives a score.
std::optional<TestlibWord> scoring_word(std::string_view text) {
  if (text.starts_with(partly_word))
    return TestlibWord{Verdict::WA, text.substr(partly_word.size()), true, after_first(text, ')')};
  if (!text.starts_with(points_word)) return std::nullopt;
  return TestlibWord{Verdict::WA, text.substr(points_word.size()), false, text};
}

// _pc(N) exits with N, or with 50 + N if it was built for Testsys. Nothing but 0 could pass for AC.
bool fits_exit_code(const TestlibWord& word, int exit_code) {
  if (!word.partly_correct) return exit_code == points_exit_code;
  const int number = leading_integer(word.score.value_or("")) % 256;
  return exit_code == 0 || exit_code == number || exit_code == (number + 50) % 256;
}

// Of the words that give a score and fit the exit code. The lowest counts, so that a submission gains
// nothing if its output is quoted.
std::optional<TestlibWord> lowest_scoring_word(std::string_view said, int exit_code, bool relative) {
  const auto rank = [&](const TestlibWord& word) {
    const double number = number_in(word);
    if (std::isnan(number)) return std::numeric_limits<double>::infinity();
    return relative && number <= 1 ? 100 * number : number;
  };
  // Debugging need not end its line.
  const bool has_debugging = !scoring_word(said) && !said.starts_with("ok ");
  std::optional<TestlibWord> lowest;
  for (std::size_t start = 0; start < said.size(); ++start) {
    if (!has_debugging && start > 0 && said[start - 1] != '\n') continue;
    const auto word = scoring_word(said.substr(start));
    if (!word || !(fits_exit_code(*word, exit_code) || (start == 0 && word->partly_correct))) continue;
    if (!lowest || rank(*word) < rank(*lowest)) lowest = word;
  }
  return lowest;
}

Verdict status_of_exit_code(int exit_code) {
  const auto* plain = std::ranges::find(plain_words, exit_code, &PlainWord::exit_code);
  return plain == plain_words.end() ? Verdict::IE : plain->verdict;
}

}  // namespace

bool is_exit_code_of_rejection(int exit_code) {
  const Verdict verdict = status_of_exit_code(exit_code);
  return verdict == Verdict::WA || verdict == Verdict::PE;
}

TestlibWord testlib_word(std::string_view said, int exit_code, bool relative) {
  const TestlibWord by_exit_code{.verdict = status_of_exit_code(exit_code), .comment = trim(said)};
  if (!is_exit_code_of_rejection(exit_code) && exit_code != failure_exit_code)
    return lowest_scoring_word(trim(said), exit_code, relative).value_or(by_exit_code);
  // These codes have a meaning without a word, so one that comes later may be a quotation.
  const auto word = scoring_word(said);
  return word && word->partly_correct ? *word : by_exit_code;
}

TestlibWord hydro_word(std::string_view said, int exit_code) {
  const bool rejects = is_exit_code_of_rejection(exit_code);
  if (auto word = scoring_word(said); word && (word->partly_correct || !rejects)) {
    if (!word->partly_correct && (number_in(*word) == 1 || number_in(*word) == 100))
      word->comment = after_first(word->score.value_or(""), ' ');
    return *word;
  }
  for (const PlainWord& plain : plain_words) {
    // Hydro leaves "ok" in the comment, so an order on that line is none.
    if (said.starts_with(plain.word) && (plain.verdict != Verdict::AC || !rejects))
      return {.verdict = plain.verdict, .comment = said.substr(plain.exit_code == 0 ? 0 : plain.word.size())};
  }
  return testlib_word(said, exit_code, true);
}

HydroOrders hydro_orders(std::string_view comment) {
  // Hydro's numbers for them start at 1. Its seventh is CE, which a test cannot have.
  constexpr std::array statuses{Verdict::AC,  Verdict::WA, Verdict::TLE, Verdict::MLE,
                                Verdict::OLE, Verdict::RE, Verdict::WA};
  HydroOrders orders;
  for (comment = trim(comment); !comment.empty(); comment = trim(comment)) {
    const bool is_score = comment.starts_with("score(");
    const std::string_view number =
        is_score || comment.starts_with("status(") ? after_first(comment, '(') : "";
    const std::size_t end = number.find_first_not_of("0123456789");
    if (end == 0 || end == std::string_view::npos || number[end] != ')') {
      if (orders.score || orders.verdict) break;
      comment = after_first(comment, '\n');
      continue;
    }
    const auto code = static_cast<std::size_t>(leading_integer(number));
    if (is_score) orders.score = number.substr(0, end);
    if (!is_score && code >= 1 && code <= statuses.size()) orders.verdict = statuses.at(code - 1);
    comment = number.substr(end + 1);
  }
  return orders;
}

}  // namespace judged
