#include "judgectl/commands/commands.hpp"

namespace judged::ctl {
namespace {

Json request_from(const Arguments& arguments) {
  Json request = arguments.forwarded({{"--run", "run"}, {"--problem", "problem"}});
  if (arguments.has("ID")) request["ids"] = arguments.all("ID");
  if (arguments.has("--all") && !request.empty())
    throw UsageError{"--all cannot be narrowed by ids, --run or --problem. Give one or the other."};
  request["all"] = arguments.has("--all");
  request["stale"] = arguments.has("--stale");
  request["dry_run"] = arguments.has("--dry-run");
  return request;
}

Page::Span standing(const Json& side) { return final_status(side, " " + field(side, "score")); }

Printout rejudge(const Arguments& arguments) {
  const Json reply = ask_daemon(arguments, {"rejudge", request_from(arguments)}).body;
  std::vector<Page::Row> rows;
  for (const Json& change : reply.at("changed")) {
    rows.push_back({id_field(change, "submission_id"), field(change, "run_id"), field(change, "problem_id"),
                    standing(change.at("before")), standing(change.at("after"))});
  }
  Page page;
  page.table({{"ID"}, {"Run"}, {"Problem"}, {"Before"}, {"After"}}, rows);
  page.gap();
  for (const Json& failure : reply.at("failed")) {
    page.line({{"Failed: ", Tone::bad},
               id_field(failure, "submission_id"),
               " keeps its verdict: ",
               field(failure, "message")});
  }
  const bool dry_run = reply.at("dry_run");
  if (reply.at("rejudged") == 0 && reply.at("failed").empty()) {
    page.line({arguments.has("--stale") ? "No stale verdict matches." : "No judged submission matches.",
               " `judgectl submissions` lists what there is."});
  } else {
    page.line({dry_run ? "Dry run of " : "Re-judged ", counted(reply.at("rejudged"), "submission"), ": ",
               std::to_string(rows.size()), dry_run ? " would change. Nothing was recorded." : " changed."});
  }
  if (const std::size_t pending = reply.at("still_pending"); pending > 0)
    page.line(
        {"Left out ", counted(pending, "pending submission"), "; run `judgectl rejudge --stale` later."});
  return {reply, page.text(), reply.at("failed").empty()};
}

}  // namespace

Command rejudge_command() {
  return {.name = "rejudge",
          .summary = "Reload the bank and judge stored submissions again",
          .parameters = {{"ID", "", "Only these submissions", Occurs::any_times},
                         {"--run", "GLOB", "Only those of these runs"},
                         {"--problem", "GLOB", "Only those to these problems"},
                         {"--stale", "", "Only those whose problem or compiler has changed"},
                         {"--all", "", "Every submission"},
                         {"--dry-run", "", "Show what would change, and record nothing"}},
          .examples = {"rejudge --problem sum --dry-run", "rejudge --stale", "rejudge 3f9a1c 77b0e2"},
          .run = rejudge};
}

}  // namespace judged::ctl
