#include "judged/graders/referee.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/file.hpp"
#include "base/text.hpp"
#include "judged/graders/test_data.hpp"
#include "judged/graders/testlib_words.hpp"

namespace judged {
namespace {

using Convention = Referee::Convention;
using Points = Referee::Points;

constexpr std::size_t max_message_bytes = 1000;
// Named so that no file of the referee's own has to make way.
const std::string input_name = "judged.in";
const std::string answer_name = "judged.ans";
const std::string output_name = "judged.out";

constexpr double nominal_worth = 100;

// Lemon's checkers count in whole points.
double worth_for_lemon(double worth) {
  return worth > 0 && worth == std::floor(worth) ? worth : nominal_worth;
}

Words arguments_for(Convention convention, double worth) {
  switch (convention) {
    case Convention::testlib:
      return {input_name, output_name, answer_name};
    case Convention::icpc:
      return {input_name, answer_name, "/workspace/"};
    case Convention::lemon:
      return {input_name,  output_name,       answer_name, fmt::format("{}", worth_for_lemon(worth)),
              "score.txt", "judgemessage.txt"};
    case Convention::qduoj:
      return {input_name, output_name};
    case Convention::syzoj:
      return {};
    default:
      return {input_name, answer_name, output_name};
  }
}

std::optional<std::string> left_text(const Execution& ran, const std::string& name) {
  const auto file = ran.outcome.files.find(name);
  if (file == ran.outcome.files.end()) return std::nullopt;
  std::string text(max_message_bytes, '\0');
  text.resize(read_some(file->second.get(), text));
  return std::string{trim(text)};
}

Ruling failure(const std::string& why) {
  return {Verdict::IE, 0, "The problem's own judging program failed. " + why};
}

// `text` starts with a number, of which `unit` gives what it is worth in points.
template <class Unit>
Ruling award(std::string_view text, Unit unit, double worth, Verdict if_partial, std::string message) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const bool read = std::from_chars(text.begin(), text.end(), number).ec == std::errc{} && number >= 0;
  constexpr double rounding = 1e-6;
  const double points = number * unit(number);
  if (read && worth == 0) return {number > 0 ? Verdict::AC : if_partial, 0, std::move(message)};
  if (!read || points > worth * (1 + rounding))
    return failure(fmt::format("It gave the score {} on a test that is worth {}.", in_quotes(text), worth));
  if (points >= worth * (1 - rounding)) return {Verdict::AC, worth, std::move(message)};
  return {if_partial, points, std::move(message)};
}

double one_point(double) { return 1; }

Ruling icpc_ruling(const Referee& referee, double worth, Execution& ran, std::string message) {
  const int code = ran.outcome.usage.exit_code;
  const auto points = left_text(ran, "score.txt");
  // On Hydro it is a rejection that has a score.
  if (points && code == 43 && referee.points == Points::hydro) {
    Ruling ruling = award(*points, one_point, worth, Verdict::WA, std::move(message));
    if (ruling.verdict == Verdict::AC) ruling.verdict = Verdict::WA;
    return ruling;
  }
  if (code == 43) return {Verdict::WA, 0, std::move(message)};
  if (code != 42) return failure(fmt::format("Exit code {}, not 42 or 43. {}", code, message));
  if (const auto next = ran.outcome.files.find("nextpass.in"); next != ran.outcome.files.end())
    return {Verdict::AC, worth, std::move(message),
            NextPass{std::move(next->second), std::move(ran.outcome.packed)}};
  if (referee.points == Points::none || referee.points == Points::hydro)
    return {Verdict::AC, worth, std::move(message)};
  if (points) return award(*points, one_point, worth, Verdict::AC, std::move(message));
  if (const auto part = left_text(ran, "score_multiplier.txt"))
    return award(
        *part, [&](double) { return worth; }, worth, Verdict::AC, std::move(message));
  return {Verdict::AC, worth, std::move(message)};
}

// An interpreter that dies of an exception exits with 1, like a checker that rejects. Warnings may come
// first.
bool died_of_exception(const Referee& referee, const Execution& ran) {
  const auto shows_it = [](const std::string& text) {
    return text.find("Traceback (most recent call last):\n  File ") != std::string::npos;
  };
  return !referee.program.language->executable && ran.outcome.usage.exit_code == 1 &&
         (shows_it(ran.outcome.error.head) || shows_it(ran.outcome.error.tail));
}

Ruling ruling_of_word(const Referee& referee, double worth, const TestlibWord& word,
                      const std::string& message) {
  const auto unit = [&](double number) {
    if (referee.points == Points::absolute) return 1.0;
    return referee.points == Points::percent || number > 1 ? worth / 100 : worth;
  };
  return word.score ? award(*word.score, unit, worth, Verdict::WA, message)
                    : Ruling{word.verdict, word.verdict == Verdict::AC ? worth : 0, message};
}

// What no line of its own code holds, a referee can say only by quoting the submission.
template <class Predicate>
bool has_line_of_code(const Referee& referee, Predicate is_wanted) {
  static const Words extensions = split(".h .hh .hpp .py");
  const AuthorProgram& program = referee.program;
  return std::ranges::any_of(program.files, [&](const std::filesystem::path& file) {
    const bool is_code = std::ranges::count(program.sources, file.native()) > 0 ||
                         std::ranges::count(extensions, file.extension().native()) > 0;
    return is_code && file.filename() != "testlib.h" &&
           std::ranges::any_of(split(read_file(program.folder / file), "\n"), is_wanted);
  });
}

bool may_say_partly_correct(const Referee& referee) {
  return has_line_of_code(referee, [](const std::string& line) {
    return line.find("_pc") != std::string::npos || line.find("partially") != std::string::npos;
  });
}

// Before the first quotation mark of its line, it is a function's name.
bool may_give_order(const Referee& referee, std::string_view order) {
  return has_line_of_code(referee, [&](const std::string& line) {
    return line.find(order, line.find_first_of("\"'")) != std::string::npos;
  });
}

Ruling testlib_ruling(const Referee& referee, double worth, const Execution& ran,
                      const std::string& message) {
  const int code = ran.outcome.usage.exit_code;
  const Excerpt& error = ran.outcome.error;
  const std::string said = error.whole() ? error.head : error.head + "\n" + error.tail;
  const bool on_hydro = referee.points == Points::hydro;
  const bool relative = referee.points == Points::relative;
  TestlibWord word = on_hydro ? hydro_word(said, code) : testlib_word(said, code, relative);
  if (word.partly_correct && is_exit_code_of_rejection(code) && !may_say_partly_correct(referee))
    word = testlib_word("", code, relative);
  if (word.verdict == Verdict::IE) return failure(fmt::format("Exit code {}. {}", code, message));
  Ruling ruling = ruling_of_word(referee, worth, word, message);
  if (!on_hydro || ruling.verdict == Verdict::IE) return ruling;
  if (word.partly_correct) ruling.verdict = Verdict::WA;
  const HydroOrders orders = hydro_orders(word.comment);
  if (orders.score && may_give_order(referee, "score(")) {
    Ruling ordered = award(*orders.score, one_point, worth, ruling.verdict, message);
    if (ordered.verdict == Verdict::IE) return ordered;
    ruling.score = ordered.score;
  }
  // No order undoes a rejection, since even a checker that gives orders may quote one.
  if (orders.verdict && orders.verdict != Verdict::AC && may_give_order(referee, "status("))
    ruling.verdict = *orders.verdict;
  return ruling;
}

std::string message_of(const Execution& ran) {
  for (const std::string& text :
       {left_text(ran, "judgemessage.txt").value_or(""), left_text(ran, "teammessage.txt").value_or(""),
        ran.outcome.error.head, ran.outcome.output.head}) {
    if (!trim(text).empty()) return std::string{head(trim(text), max_message_bytes)};
  }
  return "";
}

// CMS has its checkers name these messages, so that it can translate them.
std::string in_words(std::string message) {
  message = replace_all(std::move(message), "translate:success", "Output is correct");
  message = replace_all(std::move(message), "translate:partial", "Output is partially correct");
  return replace_all(std::move(message), "translate:wrong", "Output isn't correct");
}

Ruling ruling_of(const Referee& referee, double worth, Execution ran) {
  std::string message = referee.convention == Convention::cms ? in_words(message_of(ran)) : message_of(ran);
  const sandbox::Usage& usage = ran.outcome.usage;
  const bool exited =
      ran.verdict == Verdict::OK ||
      (ran.verdict == Verdict::RE && usage.ending == sandbox::Ending::by_itself && usage.signal == 0);
  if (!exited || died_of_exception(referee, ran)) return failure(ran.detail + " " + message);
  if (referee.convention == Convention::icpc) return icpc_ruling(referee, worth, ran, std::move(message));
  if (referee.convention == Convention::lemon) {
    if (usage.exit_code != 0) return failure(ran.detail + " " + message);
    const auto unit = [&](double) { return worth / worth_for_lemon(worth); };
    return award(left_text(ran, "score.txt").value_or(""), unit, worth, Verdict::WA, std::move(message));
  }
  if (referee.convention == Convention::syzoj || referee.convention == Convention::cms) {
    if (usage.exit_code != 0) return failure(ran.detail + " " + message);
    const auto unit = [&](double) { return referee.convention == Convention::cms ? worth : worth / 100; };
    return award(ran.outcome.output.head, unit, worth, Verdict::WA, std::move(message));
  }
  if (referee.convention == Convention::hustoj || referee.convention == Convention::qduoj) {
    const bool right = usage.exit_code == 0;
    return {right ? Verdict::AC : Verdict::WA, right ? worth : 0, std::move(message)};
  }
  Ruling ruling = testlib_ruling(referee, worth, ran, message);
  if (const auto log = ran.outcome.files.find(output_name); log != ran.outcome.files.end())
    ruling.log = std::move(log->second);
  return ruling;
}

}  // namespace

Words lent_files(Convention convention) {
  return convention == Convention::syzoj ? Words{"input", "answer", "user_out"}
                                         : Words{input_name, answer_name, output_name};
}

RefereeLaunch::RefereeLaunch(const Referee& referee, const TestCase& test, const sandbox::MemoryFile* output,
                             int core)
    : launch{.limits = referee.program.limits,
             .core = core,
             .arguments = arguments_for(referee.convention, test.worth),
             .collect = {"judgemessage.txt", "teammessage.txt", "score.txt", "score_multiplier.txt",
                         "nextpass.in"},
             .pack_all_but = referee.passes > 1 ? Words{"nextpass.in"} : Words{},
             .packed = test.feedback},
      answer_{to_sealed_file(test.answer())} {
  const Words& more = test.rules.checker_args ? *test.rules.checker_args : referee.program.arguments;
  launch.arguments.insert(launch.arguments.end(), more.begin(), more.end());
  launch.lend = {{input_name, test.input.fd()}, {answer_name, answer_.fd()}};
  if (output == nullptr) {
    launch.collect.push_back(output_name);
    return;
  }
  const Words names = lent_files(referee.convention);
  launch.lend = {{names[0], test.input.fd()}, {names[1], answer_.fd()}, {names[2], output->fd()}};
  standard_input_ = output->reopen();
  launch.input = standard_input_.get();
}

Ruling read_ruling(const Referee& referee, double worth, Execution ran) {
  // A test that is worth nothing, such as a sample, must still be answered wholly.
  const bool pretends =
      worth == 0 && referee.convention != Convention::icpc && referee.points != Points::absolute;
  Ruling ruling = ruling_of(referee, pretends ? nominal_worth : worth, std::move(ran));
  if (pretends) ruling.score = 0;
  // Hydro rounds a part down to whole points.
  if (referee.points == Points::hydro && referee.convention != Convention::icpc && ruling.score < worth &&
      worth == std::floor(worth))
    ruling.score = std::floor(ruling.score + 1e-9);
  return ruling;
}

}  // namespace judged
