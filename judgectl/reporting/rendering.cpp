#include "judgectl/reporting/rendering.hpp"

#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"
#include "judgectl/solve/transcript.hpp"
#include "report/log_reader.hpp"
#include "report/render.hpp"
#include "report/report.hpp"

namespace judged::ctl {
namespace {

using ProblemsByRun = std::map<std::string, std::set<std::string>>;

Rendered from_folder(const ReportOrder& order) {
  const std::string& folder = order.log_folder.value();
  if (!std::filesystem::is_directory(folder))
    throw Refusal{"not_found",
                  "There is no folder " + folder + ". Give --runs the folder with the .jsonl logs."};
  const report::Report made = report::LogReader{folder}.report(order.filter);
  Rendered rendered;
  if (order.with_json) rendered.report = Json::parse(report::whole_json(made));
  for (const std::string& format : order.formats)
    rendered.by_format[format] = report::render(made, report::parse_format(format).value(), colour_wanted());
  return rendered;
}

Rendered from_daemon(const Arguments& arguments, const ReportOrder& order) {
  const auto& [runs, models, problems] = order.filter;
  const Json request{{"runs", runs},
                     {"models", models},
                     {"problems", problems},
                     {"formats", order.formats},
                     {"json", order.with_json},
                     {"colour", colour_wanted()}};
  protocol::Message reply = ask_daemon(arguments, {"report", request});
  Rendered rendered{std::move(reply.body.at("report"))};
  std::size_t offset = 0;
  for (std::size_t i = 0; i < order.formats.size(); ++i) {
    const std::size_t size = reply.body.at("sizes").at(i);
    rendered.by_format[order.formats[i]] = reply.attachment.substr(offset, size);
    offset += size;
  }
  return rendered;
}

// The page knows names as printable() gives them.
Json sources_of(const ProblemsByRun& work, const std::string& socket) {
  protocol::Client daemon{socket};
  Json sources = Json::object();
  for (const auto& [run_id, problems] : work) {
    const Json listed = daemon.call({"submissions", {{"run", run_id}}}).body;
    for (const Json& each : listed.at("submissions")) {
      if (!problems.contains(field(each, "problem_id"))) continue;
      const protocol::Message shown = daemon.call({"show", {{"submission_id", each.at("submission_id")}}});
      Json& files = sources[field(each, "submission_id")];
      files.push_back(Json::array({"", printable_lines(shown.attachment)}));
      for (const Json& file : shown.body.value("files", Json::array()))
        files.push_back(
            Json::array({printable(field(file, "path")), printable_lines(field(file, "content"))}));
    }
  }
  return sources;
}

Json transcripts_of(const ProblemsByRun& work, const std::filesystem::path& folder) {
  if (!is_directory(folder / "transcripts"))
    throw Refusal{"not_found",
                  folder.string() + " has no transcripts. Give the --out folder of judgectl solve."};
  Json transcripts = Json::array();
  for (const auto& [run_id, problems] : work) {
    for (const std::string& problem_id : problems) {
      if (problem_id.find('/') != std::string::npos) continue;  // a log may name anything
      const Transcript transcript{folder, run_id, problem_id};
      Json passages;
      for (const auto& [speaker, text] : transcript.state().passages)
        passages.push_back(Json::array({printable(speaker), printable_lines(text)}));
      if (!passages.empty())
        transcripts.push_back({printable(run_id), printable(problem_id), std::move(passages)});
    }
  }
  return transcripts;
}

}  // namespace

Rendered render_report(const Arguments& arguments, const ReportOrder& order) {
  const bool with_texts = order.with_sources || order.transcripts_folder;
  ReportOrder asked = order;
  asked.with_json |= with_texts;
  Rendered rendered = order.log_folder ? from_folder(asked) : from_daemon(arguments, asked);
  if (!with_texts) return rendered;
  ProblemsByRun work;
  for (const Json& row : rendered.report.at("run_results"))
    work[field(row, "run_id")].insert(field(row, "problem_id"));
  Json texts;
  if (order.with_sources) texts["sources"] = sources_of(work, arguments.socket());
  if (order.transcripts_folder) texts["transcripts"] = transcripts_of(work, *order.transcripts_folder);
  report::add_texts(rendered.by_format.at("html"), to_text(texts));
  return rendered;
}

}  // namespace judged::ctl
