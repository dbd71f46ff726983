#include "report/report.hpp"

#include "base/file.hpp"
#include "judgectl/commands/commands.hpp"
#include "report/log_reader.hpp"
#include "report/render.hpp"

namespace judged::ctl {
namespace {

struct Rendered {
  Json report;
  std::map<std::string, std::string> by_format;
};

Rendered from_folder(const std::string& folder, const report::Filter& filter, const Words& formats,
                     bool as_json) {
  if (!std::filesystem::is_directory(folder))
    throw Refusal{"not_found",
                  "There is no folder " + folder + ". Give --runs the folder with the .jsonl logs."};
  const report::Report made = report::LogReader{folder}.report(filter);
  Rendered rendered;
  if (as_json) rendered.report = Json::parse(report::whole_json(made));
  for (const std::string& format : formats)
    rendered.by_format[format] = report::render(made, report::parse_format(format).value(), colour_wanted());
  return rendered;
}

Rendered from_daemon(const Arguments& arguments, const report::Filter& filter, const Words& formats) {
  const Json request{{"runs", filter.runs}, {"models", filter.models},         {"problems", filter.problems},
                     {"formats", formats},  {"json", arguments.has("--json")}, {"colour", colour_wanted()}};
  protocol::Message reply = ask_daemon(arguments, {"report", request});
  Rendered rendered{std::move(reply.body.at("report"))};
  std::size_t offset = 0;
  for (std::size_t i = 0; i < formats.size(); ++i) {
    const std::size_t size = reply.body.at("sizes").at(i);
    rendered.by_format[formats[i]] = reply.attachment.substr(offset, size);
    offset += size;
  }
  return rendered;
}

Printout make_report(const Arguments& arguments) {
  const bool as_json = arguments.has("--json");
  Words formats;
  for (const std::string format : {"markdown", "html", "csv"}) {
    if (arguments.has("--" + format)) formats.push_back(format);
  }
  if (formats.empty() && !as_json) formats.emplace_back("text");
  const report::Filter filter{arguments.all("--run"), arguments.all("--model"), arguments.all("--problem")};
  Rendered rendered = arguments.has("--runs") ? from_folder(arguments.at("--runs"), filter, formats, as_json)
                                              : from_daemon(arguments, filter, formats);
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
