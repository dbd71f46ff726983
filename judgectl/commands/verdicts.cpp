// judge, submissions and show.
#include <fmt/core.h>

#include "base/file.hpp"
#include "judgectl/commands/commands.hpp"
#include "model/codec.hpp"
#include "protocol/upload.hpp"

namespace judged::ctl {
namespace {

void add_evaluation(Page& page, const Result& result, const EvaluatorReport& report) {
  std::vector<Page::Row> rows;
  for (const Json& each : report.details->value("cases", Json::array())) {
    rows.push_back({std::to_string(rows.size() + 1), each.value("status", ""),
                    each.at("hidden") == true ? "(hidden)" : field(each, "case_id")});
  }
  page.gap();
  page.table({{"Case", true}, {"Status"}, {"Id"}}, rows);
  if (!report.secret) return;
  for (const auto& [title, text] : {std::pair{"Evaluator's output", report.secret->output},
                                    std::pair{"Evaluator's errors", report.secret->error}}) {
    if (text.empty()) continue;
    page.heading(title);
    page.block(tail(text, 2000));
  }
  page.gap();
  page.block(result.tests.at(0).message);
}

void add_groups(Page& page, const Result& result) {
  std::vector<Page::Row> rows;
  for (const auto& [name, score, total_score] : result.groups)
    rows.push_back({name,
                    {fmt::format("{:g}", score), score < total_score ? Tone::bad : Tone::good},
                    fmt::format("{:g}", total_score)});
  page.gap();
  page.table({{"Group"}, {"Score", true}, {"Out of", true}}, rows);
}

// A stored result has no names and no reasons.
void add_reasons(Page& page, const Result& result) {
  constexpr std::size_t most_explained = 10;
  std::size_t failing = 0;
  for (std::size_t number = 1; number <= result.tests.size(); ++number) {
    const TestResult& test = result.tests[number - 1];
    if (test.name.empty() || test.verdict == Verdict::AC || test.verdict == Verdict::SKIPPED ||
        ++failing > most_explained)
      continue;
    page.paragraph({fmt::format("Point {}, {}: ", number, test.name), verdict(test.verdict)});
    if (!test.message.empty())
      page.block("  " + replace_all(std::string{trim(head(test.message, 600))}, "\n", "\n  "));
    if (!test.difference) continue;
    page.line({fmt::format("  At line {}, column {} of the output:", test.difference->line,
                           test.difference->column)});
    page.line({"  expected  ", {test.difference->expected, Tone::good}});
    page.line({"  printed   ", {test.difference->actual, Tone::bad}});
  }
  if (failing > most_explained)
    page.paragraph({fmt::format("--json explains the other {} too.", failing - most_explained)});
}

void add_result(Page& page, const Result& result, const Words& warnings) {
  std::vector<Page::Row> rows;
  for (const TestResult& test : result.tests) {
    rows.push_back({std::to_string(rows.size() + 1), verdict(test.verdict),
                    fmt::format("{:.3f}", to_seconds(test.cpu)), std::to_string(to_kibibytes(test.memory)),
                    fmt::format("{:g}", test.score)});
  }
  page.gap();
  page.table({{"Point", true}, {"Status"}, {"Time (s)", true}, {"Memory (KB)", true}, {"Score", true}}, rows);
  add_groups(page, result);
  if (result.evaluator) add_evaluation(page, result, *result.evaluator);
  add_reasons(page, result);
  if (result.verdict == Verdict::CE) {
    page.heading("Compiler output");
    page.block(result.compile_output);
  }
  page.gap();
  for (const std::string& warning : warnings) page.warning(warning);
  page.line({verdict(result.verdict), "  ",
             result.failure
                 ? "The judge failed; judged's log has the cause."
                 : fmt::format("{}/{}  {}", result.score, result.total_score, result.runtime_version)});
}

Printout judge(const Arguments& arguments) {
  if (arguments.has("--class")) {
    if (arguments.has("PROBLEM") || arguments.has("--lang") || arguments.has("--with"))
      throw UsageError{"--class finds the problems, files and languages itself. Give only the folder."};
    return mark_class(arguments);
  }
  for (const std::string option : {"--csv", "--problem", "--feedback"}) {
    if (arguments.has(option)) throw UsageError{option + " is for --class DIR."};
  }
  for (const std::string name : {"PROBLEM", "FILE"}) {
    if (!arguments.has(name)) throw UsageError{name + " is required. See `judgectl judge --help`."};
  }
  Source source{.code = read_source(arguments.at("FILE"))};
  for (const std::string& file : arguments.all("--with"))
    source.files.push_back({std::filesystem::path{file}.filename(), read_source(file)});
  const Json names =
      arguments.forwarded({{"PROBLEM", "problem_id"}, {"FILE", "file_name"}, {"--lang", "lang"}});
  const Json reply = ask_daemon(arguments, protocol::request_to_judge("judge", names, source)).body;
  const Result result = decode_result(reply);
  Page page;
  add_result(page, result, reply.value("warnings", Words{}));
  return {reply, page.text(), result.verdict == Verdict::AC};
}

Page::Row listed_row(const Json& each) {
  return {id_field(each, "submission_id"),
          time_field(each, "submitted_at"),
          field(each, "run_id"),
          field(each, "problem_id"),
          field(each, "lang"),
          field(each, "submit_count"),
          final_status(each, each.at("archived") == true ? " (archived)" : ""),
          each.contains("score") ? field(each, "score") + "/" + field(each, "total_score") : ""};
}

Printout list_submissions(const Arguments& arguments) {
  Json request = arguments.forwarded({{"--run", "run"}, {"--problem", "problem"}, {"--status", "status"}});
  request["archived"] = arguments.has("--archived");
  Json listed = Json::array();
  std::vector<Page::Row> rows;
  for (request["after"] = 0; !request["after"].is_null();) {
    Json reply = ask_daemon(arguments, {"submissions", request}).body;
    request["after"] = reply["next"];
    for (Json& each : reply.at("submissions")) {
      if (arguments.has("--json")) {
        listed.push_back(std::move(each));
      } else {
        rows.push_back(listed_row(each));
      }
    }
  }
  Page page;
  page.table({{"ID"},
              {"Submitted (UTC)"},
              {"Run"},
              {"Problem"},
              {"Language"},
              {"Try", true},
              {"Status"},
              {"Score", true}},
             rows);
  page.paragraph({counted(rows.size(), "submission"), "."});
  return {{{"submissions", std::move(listed)}}, page.text()};
}

Printout show(const Arguments& arguments) {
  auto [shown, source] = ask_daemon(arguments, {"show", arguments.forwarded({{"ID", "submission_id"}})});
  if (const auto path = arguments.find("--save")) write_file(*path, source);
  Page page;
  page.table({{}, {}}, {{"Submission",
                         field(shown, "submission_id") + (shown.at("archived") == true ? " (archived)" : "")},
                        {"Run", field(shown, "run_id")},
                        {"Model", field(shown, "model_name")},
                        {"Mode", field(shown, "mode")},
                        {"Problem", field(shown, "problem_id")},
                        {"Try", field(shown, "submit_count")},
                        {"Language", field(shown, "lang")},
                        {"Submitted", time_field(shown, "submitted_at") + " UTC"}});
  page.heading("Source");
  page.block(source);
  for (const Json& file : shown.value("files", Json::array())) {
    page.heading(file.at("path"));
    page.block(file.at("content").get<std::string>());
  }
  if (shown.at("final_status") == "pending") {
    page.paragraph({"pending"});
  } else {
    add_result(page, decode_result(shown), shown.value("warnings", Words{}));
  }
  std::vector<Page::Row> rows;
  for (const Json& earlier : shown.at("history")) {
    rows.push_back({time_field(earlier, "judged_at"), final_status(earlier), field(earlier, "score"),
                    id_field(earlier, "problem_hash"), field(earlier, "runtime_version")});
  }
  if (!rows.empty()) page.heading("History");
  page.table({{"Judged (UTC)"}, {"Status"}, {"Score", true}, {"Problem hash"}, {"Runtime"}}, rows);
  shown["source"] = std::move(source);
  return {std::move(shown), page.text()};
}

}  // namespace

Command judge_command() {
  return {
      .name = "judge",
      .summary = "Judge a file on a problem's hidden tests, outside any quota",
      .parameters = {{"PROBLEM", "", "The problem's id"},
                     {"FILE", "", "The source, in any encoding"},
                     {"--lang", "NAME", "The language, if the file's extension does not tell it"},
                     {"--with", "FILE", "A further file of the program, such as a header", Occurs::any_times},
                     {"--class", "DIR",
                      "Instead, mark a class's work: a folder or a zip, also as Canvas or Moodle gives it"},
                     {"--problem", "ID",
                      "Mark the class on this problem alone, whatever its files are called"},
                     {"--feedback", "DIR", "Also write a file for each student there, without hidden data"},
                     {"--csv", "FILE", "Also write the class's marks to this file, for Excel"}},
      .examples = {"judge sum solution.cpp", "judge sum answer.txt --lang python3 --json",
                   "judge --class answers --csv marks.csv",
                   "judge --class submissions.zip --problem sum --feedback feedback"},
      .run = judge};
}

Command submissions_command() {
  return {.name = "submissions",
          .summary = "List submissions, oldest first",
          .parameters = {{"--run", "GLOB", "Only those of these runs"},
                         {"--problem", "GLOB", "Only those to these problems"},
                         {"--status", "STATUS", "Only those with this verdict, such as WA, or pending"},
                         {"--archived", "", "Also those that `run reset` archived"}},
          .examples = {"submissions --problem sum --status WA", "submissions --run 'trial-*' --json"},
          .run = list_submissions};
}

Command show_command() {
  return {.name = "show",
          .summary = "Show a submission's source, points and history of verdicts",
          .parameters = {{"ID", "", "The submission's id, or the start of it", Occurs::once},
                         {"--save", "FILE", "Also write the source, byte for byte, to this file"}},
          .examples = {"show 3f9a1c", "show 3f9a1c --save solution.cpp"},
          .run = show};
}

}  // namespace judged::ctl
