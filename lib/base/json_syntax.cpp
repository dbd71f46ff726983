#include "base/json_syntax.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <vector>

#include "base/number.hpp"
#include "base/raw_json.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

// With no exponent, a number of this length is within a double's range.
constexpr std::size_t surely_finite_length = 300;
constexpr std::size_t longest_tiny_number = 4096;

// Infinite if it is too large. from_chars refuses one that is too small in the same way.
double nearest_double(std::string_view written) {
  if (const auto number = parse_number<double>(written)) return *number;
  return written.size() > longest_tiny_number ? HUGE_VAL : std::strtod(std::string{written}.c_str(), nullptr);
}

class Scanner {
 public:
  Scanner(std::string_view text, JsonLimits limits, JsonListener& listener)
      : text_{text}, limits_{limits}, listener_{listener} {}

  void scan() {
    take(byte_order_mark);
    do {
      while (!scan_start_of_value()) {
      }
    } while (reach_next_value());
    // A client in C may send its string's terminator.
    if (text_.find_first_not_of('\0', at_) != std::string_view::npos) expected("the end of the text");
  }

 private:
  // 0 at the end.
  unsigned char next() const { return at_ < text_.size() ? static_cast<unsigned char>(text_[at_]) : 0; }

  bool take(std::string_view word) {
    const bool found = text_.substr(at_).starts_with(word);
    if (found) at_ += word.size();
    return found;
  }

  bool take_between(unsigned char least, unsigned char most) {
    const bool found = next() >= least && next() <= most;
    if (found) ++at_;
    return found;
  }

  bool take(char byte) {
    return take_between(static_cast<unsigned char>(byte), static_cast<unsigned char>(byte));
  }

  void skip_blanks() {
    while (take(' ') || take('\n') || take('\t') || take('\r')) {
    }
  }

  // Returns whether that was the whole value, and not a bracket with values to follow.
  bool scan_start_of_value() {
    skip_blanks();
    if (!in_object_.empty() && in_object_.back()) scan_key();
    if (++values_ > limits_.values) fail("more than " + std::to_string(limits_.values) + " values");
    const std::size_t start = at_;
    if (take('[') || take('{')) {
      if (in_object_.size() == limits_.depth)
        fail("nested deeper than " + std::to_string(limits_.depth) + " levels");
      in_object_.push_back(text_[start] == '{');
      listener_.open(text_[start]);
      skip_blanks();
      return take_closing_bracket();
    }
    if (take('"')) {
      scan_rest_of_string();
    } else if (next() == '-' || (next() >= '0' && next() <= '9')) {
      scan_number();
    } else if (!take("true") && !take("false") && !take("null")) {
      expected("a value");
    }
    listener_.scalar(text_.substr(start, at_ - start));
    return true;
  }

  // Returns false after the outermost value.
  bool reach_next_value() {
    for (skip_blanks(); !in_object_.empty(); skip_blanks()) {
      if (take(',')) return true;
      if (!take_closing_bracket()) expected(in_object_.back() ? "',' or '}'" : "',' or ']'");
    }
    return false;
  }

  bool take_closing_bracket() {
    if (!take(in_object_.back() ? '}' : ']')) return false;
    in_object_.pop_back();
    listener_.close();
    return true;
  }

  void scan_key() {
    const std::size_t start = at_;
    if (!take('"')) expected("a key in double quotes");
    scan_rest_of_string();
    listener_.key(text_.substr(start, at_ - start));
    skip_blanks();
    if (!take(':')) expected("':'");
    skip_blanks();
  }

  void scan_number() {
    const std::size_t start = at_;
    take('-');
    if (!take('0')) scan_digits();
    if (take('.')) scan_digits();
    const bool has_exponent = take('e') || take('E');
    if (has_exponent) {
      if (!take('+')) take('-');
      scan_digits();
    }
    const std::string_view written = text_.substr(start, at_ - start);
    if ((has_exponent || written.size() > surely_finite_length) && std::isinf(nearest_double(written))) {
      at_ = start;
      fail("the number " + in_quotes(written) + " would overflow a double");
    }
  }

  void scan_digits() {
    if (!take_between('0', '9')) expected("a digit");
    while (take_between('0', '9')) {
    }
  }

  void scan_rest_of_string() {
    const auto is_plain = [](unsigned char byte) {
      return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
    };
    for (;;) {
      at_ = static_cast<std::size_t>(std::ranges::find_if_not(text_.begin() + at_, text_.end(), is_plain) -
                                     text_.begin());
      if (take('"')) return;
      if (at_ == text_.size()) expected("a string's closing quote");
      if (next() < ' ') fail("a string holds a line end or other control character; escape it, as in \\n");
      if (take('\\')) {
        scan_escape();
      } else if (!take_wide_character()) {
        fail("a string is not UTF-8");
      }
    }
  }

  void scan_escape() {
    if (!take('u')) {
      if (std::string_view{"\"\\/bfnrt"}.find(static_cast<char>(next())) == std::string_view::npos)
        expected(R"(one of " \ / b f n r t u after the backslash)");
      ++at_;
      return;
    }
    const auto is_high = [](unsigned unit) { return unit >> 10U == 0x36; };
    const auto is_low = [](unsigned unit) { return unit >> 10U == 0x37; };
    const unsigned first = scan_code_unit();
    if (is_low(first) || (is_high(first) && !(take("\\u") && is_low(scan_code_unit()))))
      fail("a string holds half of a surrogate pair");
  }

  unsigned scan_code_unit() {
    const std::string_view digits = text_.substr(at_, 4);
    unsigned unit = 0;
    if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() != 4)
      expected("four hex digits");
    at_ += 4;
    return unit;
  }

  // RFC 3629, section 4: the second byte's range rules out long forms, surrogates and what is past U+10FFFF.
  bool take_wide_character() {
    const unsigned char first = next();
    if (!take_between(0xC2, 0xF4)) return false;
    const unsigned char least = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    const unsigned char most = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    return take_between(least, most) && (first < 0xE0 || take_between(0x80, 0xBF)) &&
           (first < 0xF0 || take_between(0x80, 0xBF));
  }

  [[noreturn]] void expected(const std::string& wanted) const {
    if (at_ == text_.size()) fail(wanted + " was expected, not the end of input");
    if (next() <= ' ' || next() > '~') {
      fail(wanted + " was expected, not the byte " + std::to_string(next()) +
           (next() == 0 || next() >= 0x80 ? "; is the text UTF-8?" : ""));
    }
    const std::string_view rest = text_.substr(at_, 20);
    const auto is_odd = [](unsigned char byte) { return byte < ' ' || byte > '~'; };
    fail(wanted + " was expected, not " + in_quotes({rest.begin(), std::ranges::find_if(rest, is_odd)}));
  }

  [[noreturn]] void fail(const std::string& fault) const {
    const std::string_view before = text_.substr(0, at_);
    const std::size_t start_of_line = before.rfind('\n') + 1;
    throw BadJson{"line " + std::to_string(1 + std::ranges::count(before, '\n')) + ", column " +
                  std::to_string(1 + at_ - start_of_line) + ": " + fault};
  }

  std::string_view text_;
  JsonLimits limits_;
  JsonListener& listener_;
  std::size_t at_{};
  std::size_t values_{};
  std::vector<bool> in_object_;  // for each open bracket
};

}  // namespace

void scan_json(std::string_view text, JsonLimits limits, JsonListener& listener) {
  Scanner{text, limits, listener}.scan();
}

void check_json(std::string_view text, JsonLimits limits) {
  JsonListener nobody;
  scan_json(text, limits, nobody);
}

bool is_json(std::string_view text) try {
  check_json(text, {.depth = SIZE_MAX});
  return true;
} catch (const BadJson&) {
  return false;
}

Json json_scalar(std::string_view written) {
  if (written.starts_with('"')) return raw_json::unquoted(written);
  if (written == "null") return nullptr;
  if (written == "true" || written == "false") return written == "true";
  if (const auto number = parse_number<std::uint64_t>(written)) return *number;
  if (const auto number = parse_number<std::int64_t>(written)) return *number;
  return nearest_double(written);
}

}  // namespace judged
