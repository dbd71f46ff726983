#include "judged/graders/compare.hpp"

#include <random>

#include "base/text.hpp"
#include "judged/graders/test_data.hpp"
#include "tests/unit/catch.hpp"

using namespace judged;

namespace {

// As a pipe gives it: a little at a time.
Reader in_pieces(std::string_view text, std::size_t piece) {
  return [whole = reader_of(text), piece](std::span<char> buffer) {
    return whole(buffer.first(std::min(piece, buffer.size())));
  };
}

bool same(const Comparison& comparison, std::string_view output, std::string_view answer,
          std::size_t piece = 1 << 16) {
  return !compare(comparison, in_pieces(output, piece), in_pieces(answer, piece + 1));
}

std::string random_text(std::mt19937& random, std::string_view alphabet) {
  std::string text(random() % 7, ' ');
  for (char& letter : text) letter = alphabet[random() % alphabet.size()];
  return text;
}

std::string without_trailing_space(const std::string& text) {
  std::string kept;
  for (const char letter : text + "\n") {
    if (letter == '\n') kept.erase(kept.find_last_not_of(" \r") + 1);
    kept.push_back(letter);
  }
  return kept.substr(0, kept.find_last_not_of('\n') + 1);
}

// Without the CRs at their ends. The last needs no LF.
Words lines_of(std::string_view text) {
  Words lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.emplace_back(line.substr(0, line.find_last_not_of('\r') + 1));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

Words without_blank_end(Words lines) {
  while (!lines.empty() && trim(lines.back()).empty()) lines.pop_back();
  return lines;
}

std::vector<Words> tokens_by_line(std::string_view text) {
  std::vector<Words> tokens;
  for (const std::string& line : without_blank_end(lines_of(text))) tokens.push_back(split(line));
  return tokens;
}

}  // namespace

TEST_CASE("the checkers that keep to lines agree with their plain definitions") {
  std::mt19937 random{20260102};
  const Comparison exact{Comparison::Unit::exact_lines};
  const Comparison to_last_word{.unit = Comparison::Unit::exact_lines, .ignore_blank_end = true};
  for (int round = 0; round < 100'000; ++round) {
    const std::string start = random_text(random, "ab \n");
    const std::string a = start + random_text(random, "a \n\n\r");
    const std::string b = start + random_text(random, "a \n\n\r");
    const std::size_t piece = 1 + random() % 4;
    const auto check = [&](const char* name, const Comparison& comparison, bool right) {
      if (same(comparison, a, b, piece) != right) FAIL(name << ": " << in_quotes(a) << ", " << in_quotes(b));
    };
    check("exact_lines", exact, lines_of(a) == lines_of(b));
    check("ignore_blank_end", to_last_word, without_blank_end(lines_of(a)) == without_blank_end(lines_of(b)));
    check("same_lines", {.same_lines = true}, tokens_by_line(a) == tokens_by_line(b));
  }
  SUCCEED();
}

TEST_CASE("the checkers agree with their plain definitions, however the text arrives") {
  std::mt19937 random{20260101};
  for (int round = 0; round < 50'000; ++round) {
    const std::string a = random_text(random, "aA \n\r");
    const std::string b = random_text(random, "aA \n\r");
    const std::size_t piece = 1 + random() % 4;
    const bool agree =
        same({}, a, b, piece) == (split(a) == split(b)) &&
        same({.absolute = 0.5}, a, b, piece) == (split(a) == split(b)) &&
        same({.ignore_case = true}, a, b, piece) == (split(lower_case(a)) == split(lower_case(b))) &&
        same({Comparison::Unit::lines}, a, b, piece) ==
            (without_trailing_space(a) == without_trailing_space(b)) &&
        same({Comparison::Unit::bytes}, a, b, piece) == (a == b);
    if (!agree) FAIL(in_quotes(a) << " against " << in_quotes(b));
  }
  SUCCEED();
}

TEST_CASE("tolerances") {
  const Comparison absolute{.absolute = 1e-3};
  const Comparison relative{.relative = 1e-3};
  const auto [comparison, output, answer, right] = GENERATE_COPY(
      table<Comparison, std::string, std::string, bool>({{absolute, "1.001", "1", true},
                                                         {absolute, "1000.001", "1000.000", true},
                                                         {absolute, "1.0011", "1", false},
                                                         {absolute, "-0.0005", "0", true},
                                                         {absolute, "+1e0 x", "1.0\nx", true},
                                                         {absolute, "1e-999", "0", true},
                                                         {absolute, "nan", "1", false},
                                                         {absolute, "inf", "1e308", false},
                                                         {absolute, "0x1", "1", false},
                                                         {absolute, "1.0x", "1.0", false},
                                                         {absolute, "+-1", "-1", false},
                                                         {absolute, "x1.0", "x1.00", false},
                                                         {absolute, "", "0", false},
                                                         {absolute, "1 1", "1", false},
                                                         {relative, "1001", "1000", true},
                                                         {relative, "1002", "1000", false},
                                                         {relative, "0.0001", "0", false},
                                                         {{}, "1.0", "1", false}}));
  CAPTURE(output, answer);
  CHECK(same(comparison, output, answer) == right);
  CHECK(same(comparison, output, answer, 1) == right);
}

TEST_CASE("a place has its line, its column in characters and a short excerpt") {
  const std::string text = "first\n你好" + std::string(1'000'000, 'x') + "!" + std::string(200, 'y');
  const Place place = locate(reader_of(text), text.find('!'));
  CHECK(place.line == 2);
  CHECK(place.column == 1'000'003);
  CHECK(place.excerpt == std::string(30, 'x') + "!" + std::string(49, 'y'));
  CHECK(locate(reader_of(text), 10).column == 2);
}

TEST_CASE("test data loses its BOM and CRLFs, wherever reads divide it") {
  std::mt19937 random{7};
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = random_text(random, "a\r\n") + random_text(random, "a\r\n");
    const std::string saved = (round % 2 == 0 ? "\xEF\xBB\xBF" : "") + text;
    const std::size_t piece = 1 + random() % 8;
    if (to_bytes(normalised(in_pieces(saved, piece), false)) != replace_all(text, "\r\n", "\n"))
      FAIL(in_quotes(saved));
  }
  CHECK(to_bytes(normalised(reader_of("a\r\n"), true)) == "a\r\n");
}
