#include "tools/catalog.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace judged::tools {
namespace {

using Fields = std::vector<Field>;
constexpr Presence always = Presence::always;
constexpr Presence optional = Presence::optional;

Field problem_id() { return {"problem_id", "string", always, "The problem's id, from list_problems."}; }

Field warnings() {
  return {"warnings", "array", always, "Likely mistakes, such as file I/O. The code still ran.", "string"};
}

Field figures() {
  return {"figures",
          "array",
          optional,
          "The statement's figures that follow this reply as images, in order.",
          "object",
          {{"path", "string", always, "As the statement names it."},
           {"mime_type", "string", always, "Its type."},
           {"size", "integer", always, "In bytes."}}};
}

Field figures_omitted() {
  return {"figures_omitted", "integer", optional, "Figures that cannot be shown as images."};
}

Field compile_output() { return {"compile_output", "string", optional, "The compiler's messages."}; }

Field submits_remaining() {
  return {"submits_remaining", "integer", always, "Submissions left for this problem in this run."};
}

Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Fields program() {
  return {
      problem_id(),
      {"code", "string", always,
       "The whole source text, not a path and without Markdown fences. Up to 1 MiB."},
      {"lang", "string", always, "One of the problem's languages, such as cpp or python3."},
      {"files",
       "array",
       optional,
       "Further files beside code, such as headers or modules. Seldom needed.",
       "object",
       {{"path", "string", always, "Relative, such as util.h."}, {"content", "string", always, "Its text."}}},
  };
}

Fields problem_summary() {
  return {
      problem_id(),
      {"name", "string", always, "The title."},
      {"test_point_count", "integer", always, "The number of hidden tests."},
      {"total_score", "number", always, "Full marks."},
      {"time_limit_cpu", "number", always, "CPU seconds for each test."},
      {"time_limit_wall", "number", always, "Wall-clock seconds for each test."},
      {"memory_limit_kb", "number", always, "Memory for each test, in KB."},
      {"languages", "array", always, "The values that lang may take.", "string"},
      {"init_state", "string", always, "initialized or not_initialized, in this run."},
  };
}

Fields submission() {
  const Fields point{
      {"point", "integer", always, "The test's number, from 1."},
      {"status", "string", always, "The test's verdict."},
      {"time", "number", always, "CPU seconds."},
      {"memory", "number", always, "Peak memory in KB."},
      {"score", "number", always, "Marks earned."},
  };
  return {
      {"submission_id", "string", always, "Names this submission to get_result."},
      {"problem_id", "string", optional, "The problem."},
      {"pending", "boolean", always, "True while judging goes on: call get_result."},
      {"message", "string", optional, "What to do next."},
      {"submit_count", "integer", always, "Submissions used for this problem in this run."},
      submits_remaining(),
      warnings(),
      {"final_status", "string", optional, "AC, CE, or the most serious status of a failing test."},
      {"first_error_type", "string", optional, "The status of the first failing test, or CE."},
      {"score", "number", optional, "Marks earned."},
      {"total_score", "number", optional, "Full marks."},
      {"points", "array", optional, "Each hidden test, or the first failures if many.", "object", point},
      {"points_omitted", "integer", optional, "Tests left out of points."},
      {"skipped_reason", "string", optional, "Why some tests are SKIPPED."},
      {"failed_summary", "object", optional, "Maps each failing status to its test numbers."},
      {"failed_summary_omitted", "integer", optional, "Test numbers left out of failed_summary."},
      {"groups", "array", optional, "Each subtask's name, score and total_score.", "object"},
      {"groups_omitted", "integer", optional, "Subtasks left out of groups."},
      {"end_state", "string", optional, "If an evaluator judged: finished, or error."},
      {"details", "object", optional, "What that evaluator says of its cases, without hidden data."},
      {"machine_failure", "boolean", optional, "True if the judge failed. No submission was used."},
      {"ie_points", "array", optional, "The tests on which the judge failed.", "integer"},
      compile_output(),
  };
}

Tool list_problems() {
  return {
      "list_problems",
      "List problems",
      Effect::reads,
      "Lists the problems with their ids, limits and allowed languages. Start here, then call get_problem "
      "with statement: true to read one. If the reply has next_offset, call again with that as offset for "
      "more.",
      {{"offset", "integer", optional, "The next_offset of the previous reply. Leave it out at first."}},
      {
          {"problems", "array", always, "One page of problems.", "object", problem_summary()},
          {"total", "integer", optional, "The number of problems on all pages."},
          {"next_offset", "integer", optional, "Present if there is another page."},
      },
  };
}

Tool init_problem(const Situation& situation) {
  return {
      "init_problem",
      "Write a problem into the workspace",
      Effect::writes_idempotently,
      !situation.has_workspace
          ? "Is refused here, as there is no workspace to write a problem's files into. Call get_problem "
            "with statement: true instead."
          : "Writes a problem's statement and public samples into a folder of your workspace and returns "
            "their "
            "paths. Then read statement_file with your own file tools; without those, call get_problem "
            "instead. "
            "Its header gives the language versions, compile options and limits. Samples are pairs in "
            "sample/: an "
            ".in file and the expected .ans. Calling again is safe: it restores these files and leaves yours "
            "alone.",
      {
          problem_id(),
          {"target_dir", "string", optional,
           "A folder inside the workspace, absolute or relative to it. Default: <workspace>/<problem_id>."},
      },
      {
          {"problem_id", "string", always, "The problem."},
          {"directory", "string", always, "The folder's absolute path."},
          {"windows_directory", "string", optional, "The same folder, for file tools that run on Windows."},
          {"statement_file", "string", always, "The statement's absolute path. Read it next."},
          {"template_file", "string", optional, "Starter code's absolute path. Work on a copy."},
          {"sample_files", "array", always, "The samples' paths, relative to directory.", "string"},
          {"grader_files", "array", optional, "The same for the public files of a grader.", "string"},
          {"statement_files", "array", optional, "The same for figures, attachments and a PDF.", "string"},
          figures(),
          figures_omitted(),
          {"sample_files_omitted", "integer", optional, "Files written but left out of sample_files."},
          {"already_initialized", "boolean", always, "True if this run had initialized the problem before."},
      },
  };
}

Tool get_problem() {
  return {
      "get_problem",
      "Get a problem's limits and statement",
      Effect::reads,
      "Gives one problem's limits, allowed languages, number of samples and how many submissions you have "
      "left. With statement: true it also gives the statement and the samples as text, whose header has the "
      "language versions and compile options. If the reply has next_offset, call again with that as offset "
      "for the rest.",
      {problem_id(),
       {"statement", "boolean", optional, "True to get the statement and the samples too."},
       {"offset", "integer", optional, "With statement: the next_offset of the previous reply."}},
      problem_summary() +
          Fields{
              {"io_mode", "string", always,
               "stdio: read standard input and write standard output. file: use input_file and output_file. "
               "interactive: talk to the judge over the standard streams. function: define what the "
               "statement asks for."},
              {"input_file", "string", optional, "The file to read instead of standard input."},
              {"output_file", "string", optional, "The file to write instead of standard output."},
              {"time_factors", "object", optional, "By language: what its time limits are multiplied by."},
              {"memory_factors", "object", optional, "The same for its memory limit."},
              {"has_grader", "boolean", optional,
               "True if code is built with a grader, as the statement says."},
              {"sample_groups", "integer", always, "The number of public samples."},
              {"statement", "string", optional, "One page of the statement and the samples, in Markdown."},
              figures(),
              figures_omitted(),
              {"next_offset", "integer", optional, "Present if there is another page."},
              submits_remaining(),
          },
  };
}

Tool run_test(const Situation& situation) {
  const Fields difference{
      {"sample", "integer", optional, "The sample's number."},
      {"line", "integer", optional, "The line, from 1."},
      {"column", "integer", optional, "The column, from 1."},
      {"expected", "string", optional, "Up to 80 characters of the answer."},
      {"actual", "string", optional, "Up to 80 characters of your output."},
  };
  return {
      "run_test",
      "Try code on samples or your own input",
      Effect::writes,
      situation.is_one_shot()
          ? "Is refused in this run, which is one-shot: code cannot be tried here. Check it by yourself, "
            "then call submit_code."
          : "Compiles and runs code with the same compiler and limits as submit_code, without using a "
            "submission. "
            "With neither sample_no nor stdin, it judges every public sample and reports the first failure. "
            "With "
            "sample_no, it judges that sample. With stdin, it only runs the code on that input, and a clean "
            "exit "
            "is OK, which says nothing about the answer. The program must do its input and output as the "
            "statement's header says. The reply has the verdict, stdout and stderr (cut if long), and on a "
            "wrong "
            "answer first_difference. Passing the samples does not prove that the hidden tests pass.",
      program() +
          Fields{
              {"sample_no", "integer", optional, "Judge only this sample, counted from 1. Not with stdin."},
              {"stdin", "string", optional, "Your own input, up to 16 MiB. Not with sample_no."},
          },
      {
          {"verdict", "string", always, "AC, OK (ran on your stdin), WA, PE, TLE, MLE, OLE, RE, CE or IE."},
          {"detail", "string", optional, "Which limit, signal or forbidden system call ended the run."},
          {"checker_message", "string", optional, "What the problem's own checker said of the sample."},
          {"sample_no", "integer", optional, "The sample that this reply shows."},
          {"samples_run", "integer", optional, "How many samples were judged."},
          {"stdout", "string", always, "The program's standard output."},
          {"stdout_truncated", "boolean", optional, "True if stdout was cut."},
          {"stderr", "string", always, "The program's standard error."},
          {"stderr_truncated", "boolean", optional, "True if stderr was cut."},
          {"time", "number", always, "CPU seconds."},
          {"memory", "number", always, "Peak memory in KB."},
          {"exit_code", "integer", optional, "The program's exit status."},
          {"signal", "string", optional, "The signal that ended the program, such as SIGSEGV."},
          {"first_difference", "object", optional, "Where the output first differs.", nullptr, difference},
          compile_output(),
          {"run_test_count", "integer", always, "Calls of run_test for this problem in this run."},
          {"reminder", "string", optional, "Advice, after many calls."},
          warnings(),
      },
  };
}

Tool submit_code(const Situation& situation) {
  return {
      "submit_code",
      "Submit code for scoring",
      Effect::writes,
      std::string{"Judges code on the hidden tests and scores it. This uses a submission, even on a compile "
                  "error. "} +
          (situation.is_one_shot()
               ? "This run is one-shot: by default each problem allows only one. "
               : "By default each problem allows 3, and the last one counts, not the best. ") +
          "The program must do its input and output as the statement's header says. The "
          "reply gives the score and each test's status, time and memory, but never a hidden input, answer "
          "or "
          "output. If pending is true, call get_result with submission_id. If machine_failure is true, the "
          "judge "
          "failed and no submission was used: submit again. If the call timed out or was cancelled, send "
          "exactly "
          "the same code again: a duplicate is refused at no cost, and the error gives the submission_id for "
          "get_result.",
      program(),
      submission(),
  };
}

Tool get_result() {
  return {
      "get_result",
      "Get a submission's result",
      Effect::reads,
      "Gives the result of one of this run's submissions, in the same form as submit_code. If it is still "
      "being judged, the call waits a while; if pending is still true, call again. It uses no submission.",
      {{"submission_id", "string", always, "From the reply of submit_code."}},
      submission(),
  };
}

Tool get_statistics() {
  return {
      "get_statistics",
      "Get statistics for researchers",
      Effect::reads,
      "For researchers who run the evaluation: a summary of submissions, verdicts and scores by model, mode "
      "and run. It does not help to solve a problem, so call it only when asked to.",
      {},
      {},
  };
}

}  // namespace

bool Situation::is_one_shot() const { return lower_case(mode) == "one-shot"; }

std::vector<Tool> catalog(const Situation& situation) {
  return {list_problems(),     init_problem(situation), get_problem(),
          run_test(situation), submit_code(situation),  get_result(),
          get_statistics()};
}

bool is_tool(std::string_view name) {
  static const std::vector<Tool> known = catalog({});
  return std::ranges::count(known, name, &Tool::name) > 0;
}

}  // namespace judged::tools
