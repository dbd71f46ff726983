#include "judged/graders/compare.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/text.hpp"

namespace judged {
namespace {

constexpr int end_of_text = -1;
// Longer tokens are compared as text.
constexpr std::size_t longest_number = 4096;

constexpr bool is_space(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
constexpr bool is_blank(int byte) { return is_space(byte) && byte != '\n'; }
constexpr bool ends_token(int byte) { return byte == end_of_text || is_space(byte); }
constexpr int folded(int byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; }

class Cursor {
 public:
  explicit Cursor(const Reader& source) : source_{source} {}

  // Empty only at the end.
  std::string_view window() {
    if (window_.empty() && !ended_) {
      window_ = {buffer_.data(), source_(buffer_)};
      ended_ = window_.empty();
      read_ += window_.size();
    }
    return window_;
  }

  int peek() { return window().empty() ? end_of_text : static_cast<unsigned char>(window_.front()); }
  void advance(std::size_t count) { window_.remove_prefix(count); }
  std::uint64_t offset() const { return read_ - window_.size(); }

  // Returns the first byte that it did not skip.
  template <class Test>
  int skip_while(Test test) {
    while (test(peek())) advance(1);
    return peek();
  }

 private:
  const Reader& source_;
  std::array<char, 1 << 16> buffer_;
  std::string_view window_;
  std::uint64_t read_{};
  bool ended_{};
};

std::size_t common_length(std::string_view a, std::string_view b) {
  constexpr std::size_t block = 32;
  const std::size_t size = std::min(a.size(), b.size());
  std::size_t same = 0;
  while (same + block <= size && std::memcmp(&a[same], &b[same], block) == 0) same += block;
  while (same < size && a[same] == b[same]) ++same;
  return same;
}

// Decimal, with an optional sign and exponent; no inf, nan or hex.
std::optional<double> parse_number(std::string_view token) {
  const bool negative = token.starts_with('-');
  if (negative || token.starts_with('+')) token.remove_prefix(1);
  if (token.empty() || (token[0] != '.' && (token[0] < '0' || token[0] > '9'))) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(token.begin(), token.end(), number);
  if (end != token.end()) return std::nullopt;
  if (error != std::errc{}) number = std::strtod(std::string{token}.c_str(), nullptr);  // too small is 0
  return std::isfinite(number) ? std::optional{negative ? -number : number} : std::nullopt;
}

// Equal bytes are passed at memory speed; a checker's own rule is asked only where they differ.
class Comparer {
 public:
  Comparer(const Comparison& comparison, const Reader& output, const Reader& answer)
      : comparison_{comparison},
        tolerant_{comparison.absolute || comparison.relative},
        output_{output},
        answer_{answer} {}

  std::optional<Mismatch> run() {
    for (;;) {
      skip_common();
      if (output_.peek() == end_of_text && answer_.peek() == end_of_text) return std::nullopt;
      const Mismatch here{output_.offset(), answer_.offset()};
      const bool forgiven = (comparison_.unit == Comparison::Unit::tokens && forgive_in_tokens()) ||
                            (comparison_.unit == Comparison::Unit::lines && forgive_in_lines()) ||
                            (comparison_.unit == Comparison::Unit::exact_lines && forgive_line_end());
      if (!forgiven) return here;
    }
  }

 private:
  void skip_common() {
    for (;;) {
      const std::string_view window = output_.window();
      const std::size_t same = common_length(window, answer_.window());
      if (same == 0) return;
      take(window.substr(0, same));
    }
  }

  // Passes bytes that count as the same on both sides.
  void take(std::string_view bytes) {
    output_.advance(bytes.size());
    answer_.advance(bytes.size());
    inside_token_ = !is_space(bytes.back());
    inside_line_ = bytes.back() != '\n';
    if (comparison_.ignore_blank_end) {
      const auto last = std::find_if_not(bytes.rbegin(), bytes.rend(), is_blank);
      if (last != bytes.rend()) line_has_word_ = *last != '\n';
    }
    if (!tolerant_) return;
    const auto space = std::find_if(bytes.rbegin(), bytes.rend(), is_space);
    if (space != bytes.rend()) token_.clear();
    token_.append(std::string_view{space.base(), bytes.end()}.substr(0, longest_number + 1 - token_.size()));
  }

  bool between_tokens() {
    inside_token_ = false;
    token_.clear();
    return true;
  }

  bool forgive_in_tokens() {
    const int given = output_.peek();
    const int wanted = answer_.peek();
    if (inside_token_ ? ends_token(given) && ends_token(wanted) : is_space(given) || is_space(wanted)) {
      if (comparison_.same_whitespace) return false;
      if (comparison_.same_lines) {
        const bool given_ends = ends_token(output_.skip_while(is_blank));
        const bool wanted_ends = ends_token(answer_.skip_while(is_blank));
        return given_ends == wanted_ends && (!given_ends || forgive_in_lines()) && between_tokens();
      }
      output_.skip_while(is_space);
      answer_.skip_while(is_space);
      return between_tokens();
    }
    if (comparison_.ignore_case && folded(given) == folded(wanted)) {
      take(output_.window().substr(0, 1));
      return true;
    }
    return tolerant_ && numbers_are_close() && between_tokens();
  }

  std::optional<double> finish_number(Cursor& side) const {
    std::string token = token_;
    for (; token.size() <= longest_number && !ends_token(side.peek()); side.advance(1)) {
      token.push_back(static_cast<char>(side.peek()));
    }
    return token.size() <= longest_number ? parse_number(token) : std::nullopt;
  }

  bool numbers_are_close() {
    const auto given = finish_number(output_);
    const auto wanted = finish_number(answer_);
    if (!given || !wanted) return false;
    const double tolerance =
        std::max(comparison_.absolute.value_or(0), comparison_.relative.value_or(0) * std::abs(*wanted));
    // An error of exactly the tolerance passes, however the decimals round to binary.
    const double rounding = std::min(tolerance / 1024, DBL_EPSILON * (std::abs(*wanted) + std::abs(*given)));
    return std::abs(*given - *wanted) <= tolerance + rounding;
  }

  bool forgive_in_lines() {
    const int given = output_.skip_while(is_blank);
    const int wanted = answer_.skip_while(is_blank);
    if (given == '\n' && wanted == '\n') return true;
    return (given == end_of_text || wanted == end_of_text) && output_.skip_while(is_space) == end_of_text &&
           answer_.skip_while(is_space) == end_of_text;
  }

  // Passes any CRs and the LF after them. A last line needs no LF.
  bool take_line_end(Cursor& side) const {
    const bool has_line = inside_line_ || side.peek() != end_of_text;
    const int byte = side.skip_while([](int each) { return each == '\r'; });
    if (byte == '\n') side.advance(1);
    return byte == '\n' || (byte == end_of_text && has_line);
  }

  bool forgive_line_end() {
    const bool is_blank_so_far = !std::exchange(line_has_word_, false);
    const bool both_end = take_line_end(output_) && take_line_end(answer_);
    inside_line_ = false;
    return both_end ||
           (comparison_.ignore_blank_end && is_blank_so_far && output_.skip_while(is_space) == end_of_text &&
            answer_.skip_while(is_space) == end_of_text);
  }

  const Comparison& comparison_;
  bool tolerant_;
  Cursor output_;
  Cursor answer_;
  bool inside_token_{};
  bool inside_line_{};
  bool line_has_word_{};  // kept only for ignore_blank_end
  std::string token_;     // its part so far, kept only for a tolerance
};

// Stops soon after `limit` bytes.
std::string text_up_to(const Reader& source, std::size_t limit) {
  std::string text;
  for (Cursor cursor{source}; text.size() <= limit && !cursor.window().empty();
       cursor.advance(cursor.window().size()))
    text += cursor.window();
  return text;
}

std::optional<Mismatch> compare_whole(WholeTextRule same, const Reader& output, const Reader& answer) {
  const std::string wanted = text_up_to(answer, SIZE_MAX);
  // The answer, not the program, decides how much memory this takes.
  const std::size_t limit = 16 * wanted.size() + (1U << 20U);
  const std::string given = text_up_to(output, limit);
  if (given.size() <= limit && same(given, wanted)) return std::nullopt;
  const std::size_t common = common_length(given, wanted);
  return Mismatch{common, common};
}

}  // namespace

std::optional<Mismatch> compare(const Comparison& comparison, const Reader& output, const Reader& answer) {
  if (comparison.whole_text_rule != nullptr) return compare_whole(comparison.whole_text_rule, output, answer);
  return Comparer{comparison, output, answer}.run();
}

Place locate(const Reader& text, std::uint64_t offset) {
  constexpr std::size_t before = 30;
  constexpr std::size_t in_all = 80;
  Cursor cursor{text};
  Place place;
  std::string line;
  for (; cursor.offset() < offset && cursor.peek() != end_of_text; cursor.advance(1)) {
    const int byte = cursor.peek();
    place.column += (byte & 0xC0) == 0x80 ? 0 : 1;
    if (line.size() > 4096) line.erase(0, line.size() - in_all);
    line.push_back(static_cast<char>(byte));
    if (byte != '\n') continue;
    place = {.line = place.line + 1};
    line.clear();
  }
  // Inside a character, the place is that character's.
  if (place.column > 1 && (cursor.peek() & 0xC0) == 0x80) --place.column;
  line = std::string{tail(line, before)};
  for (; line.size() <= in_all && cursor.peek() != end_of_text && cursor.peek() != '\n'; cursor.advance(1)) {
    line.push_back(static_cast<char>(cursor.peek()));
  }
  place.excerpt = head(line, in_all);
  return place;
}

}  // namespace judged
