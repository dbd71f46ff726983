#pragma once

#include "judgectl/cli/command.hpp"

namespace judged::ctl {

Command serve_command();
Command judge_command();
Command submissions_command();
Command show_command();
Command rejudge_command();
Command report_command();
Command run_command();
Command solve_command();
Command reload_command();
Command status_command();
Command doctor_command();
Command match_command();
Command pack_command();
Command unpack_command();
Command import_command();
Command verify_command();
Command eval_command();
Command compare_command();

// judge --class DIR [--csv FILE]
Printout mark_class(const Arguments& arguments);

inline Command judgectl() {
  return {
      .name = "judgectl",
      .summary = "Administers judged. Exits with 0 on success, 1 if a check fails, and 2 on an error.",
      .parameters = {{"--socket", "PATH",
                      "judged's socket (default: JUDGED_SOCKET, or /run/judged/judged.sock)"},
                     {"--json", "", "Print one JSON object"}},
      .examples = {"serve", "doctor", "run create --model my-model", "report --html report.html",
                   "rejudge --help"},
      .subcommands = {serve_command(), judge_command(), submissions_command(), show_command(),
                      rejudge_command(), report_command(), run_command(), solve_command(), match_command(),
                      reload_command(), status_command(), doctor_command(), pack_command(), unpack_command(),
                      import_command(), verify_command(), eval_command(), compare_command()}};
}

}  // namespace judged::ctl
