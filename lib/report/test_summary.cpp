#include "report/test_summary.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

namespace judged::report {
namespace {

// The default failure_priority, after the verdict that it does not rank.
constexpr std::array failures_by_gravity{Verdict::CE,  Verdict::IE,  Verdict::RE, Verdict::MLE,
                                         Verdict::TLE, Verdict::OLE, Verdict::WA, Verdict::PE};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

// The numbers, verdicts and slashes of `text`, in order.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const auto same_kind = is_digit(text.front()) ? is_digit : is_capital;
    const auto length = std::ranges::find_if_not(text, same_kind) - text.begin();
    const std::string_view token = text.substr(0, std::max<std::size_t>(length, 1));
    if (is_digit(token.front()) || judged_verdict(token) || token == "/") tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

std::optional<double> number_at(const std::vector<std::string_view>& tokens, std::size_t index) {
  if (index >= tokens.size() || !is_digit(tokens[index].front())) return {};
  double number{};
  std::from_chars(tokens[index].begin(), tokens[index].end(), number);
  return number;
}

}  // namespace

std::optional<Verdict> judged_verdict(std::string_view word) {
  const auto* name = std::ranges::find(verdict_names, word);
  const auto verdict = static_cast<Verdict>(name - verdict_names.begin());
  if (name == verdict_names.end() || verdict == Verdict::OK || verdict == Verdict::SKIPPED) return {};
  return verdict;
}

void TestSummary::add(std::string_view name, double count) {
  if (count <= 0) return;
  if (const auto verdict = judged_verdict(name)) {
    statuses_.set(static_cast<std::size_t>(*verdict));
    (verdict == Verdict::AC ? passed_ : failed_) += count;
  } else if (name == "passed") {
    passed_ += count;
  } else if (name == "failed") {
    failed_ += count;
  } else if (name == "total") {
    total_ = count;
  }
}

void TestSummary::add_text(std::string_view text) {
  const auto tokens = tokens_of(text);
  const bool counts_come_first = number_at(tokens, 0) && !number_at(tokens, tokens.size() - 1);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto before = i > 0 ? number_at(tokens, i - 1) : std::nullopt;
    const auto after = number_at(tokens, i + 1);
    if (tokens[i] == "/" && before && after) {
      failed_ += std::max(*after - *before, 0.0);
      passed_ += *before;
    } else if (judged_verdict(tokens[i])) {
      add(tokens[i], (counts_come_first ? before : after).value_or(1));
    }
  }
}

bool TestSummary::has_failing_point() const { return failed_ > 0 || passed_ < total_; }

std::optional<Verdict> TestSummary::gravest_failure() const {
  for (const Verdict verdict : failures_by_gravity) {
    if (has(verdict)) return verdict;
  }
  return {};
}

std::optional<Verdict> TestSummary::sole_failure() const {
  return statuses_.count() == (has(Verdict::AC) ? 2 : 1) ? gravest_failure() : std::nullopt;
}

}  // namespace judged::report
