#pragma once

#include <optional>
#include <string_view>

#include "model/verdict.hpp"

// What a testlib checker or interactor says on standard error. The results point into that text.
namespace judged {

struct TestlibWord {
  Verdict verdict{};                      // IE if the checker failed
  std::optional<std::string_view> score;  // starts with a number, which then decides
  bool partly_correct{};                  // the number is that of _pc(), not of quitp()
  std::string_view comment;               // for hydro_orders()
};

// Whether it is that of WA or PE. _pc(N) exits with N, so it may also be that of a score.
bool is_exit_code_of_rejection(int exit_code);

// Debugging may come before the word, and that or the message after it may quote the submission's output.
// If scores are `relative`, one of at most 1 is a part of the whole and a greater one is a percentage.
TestlibWord testlib_word(std::string_view said, int exit_code, bool relative);

// The same, but on Hydro a word at the very start outranks the exit code, unless it would undo a rejection.
TestlibWord hydro_word(std::string_view said, int exit_code);

struct HydroOrders {
  std::optional<Verdict> verdict;
  std::optional<std::string_view> score;
};

// The status(N) and score(N) with which a line of the comment starts.
HydroOrders hydro_orders(std::string_view comment);

}  // namespace judged
