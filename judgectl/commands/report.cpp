#include "base/file.hpp"
#include "judgectl/commands/commands.hpp"
#include "judgectl/reporting/rendering.hpp"

namespace judged::ctl {
namespace {

Printout make_report(const Arguments& arguments) {
  const bool as_json = arguments.has("--json");
  Words formats;
  for (const std::string format : {"markdown", "html", "csv"}) {
    if (arguments.has("--" + format)) formats.push_back(format);
  }
  if (formats.empty() && !as_json) formats.emplace_back("text");
  if ((arguments.has("--sources") || arguments.has("--transcripts")) && !arguments.has("--html"))
    throw UsageError{"--sources and --transcripts add to the page. Give --html too."};
  if (arguments.has("--sources") && arguments.has("--runs"))
    throw UsageError{"Logs hold no sources. Leave out --runs, so that judged is asked."};
  Rendered rendered = render_report(
      arguments, {.filter = {arguments.all("--run"), arguments.all("--model"), arguments.all("--problem")},
                  .formats = formats,
                  .with_json = as_json,
                  .log_folder = arguments.find("--runs"),
                  .with_sources = arguments.has("--sources"),
                  .transcripts_folder = arguments.find("--transcripts")});
  Page page;
  for (const std::string format : {"html", "csv"}) {
    if (const auto path = arguments.find("--" + format)) {
      write_file(*path, rendered.by_format.at(format));
      page.line({"Wrote ", *path, "."});
    }
  }
  const auto printed = rendered.by_format.find(arguments.has("--markdown") ? "markdown" : "text");
  return {std::move(rendered.report), printed == rendered.by_format.end() ? page.text() : printed->second};
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Report on the runs, as text, Markdown, CSV, HTML or JSON",
          .parameters = {{"--runs", "DIR", "Read the logs in this folder, with no daemon"},
                         {"--html", "FILE", "Write one self-contained page"},
                         {"--sources", "", "Put the submissions' sources into the page"},
                         {"--transcripts", "DIR",
                          "Put the transcripts from this folder of judgectl solve into the page"},
                         {"--csv", "FILE", "Write a CSV file"},
                         {"--markdown", "", "Print Markdown"},
                         {"--run", "GLOB", "Only these runs; repeatable", Occurs::any_times},
                         {"--model", "GLOB", "Only these models; repeatable", Occurs::any_times},
                         {"--problem", "GLOB", "Only these problems; repeatable", Occurs::any_times}},
          .examples = {"report", "report --html report.html --csv report.csv",
                       "report --runs old/runs --model 'alpha*' --model 'beta*' --markdown"},
          .run = make_report};
}

}  // namespace judged::ctl
