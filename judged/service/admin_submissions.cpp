#include <fmt/core.h>

#include "judged/service/admin.hpp"
#include "judged/service/replies.hpp"

namespace judged {
namespace {

using protocol::Refusal;

Json describe(const ListedSubmission& listed) {
  const auto& [submission, verdict] = listed;
  Json row{{"submission_id", submission.id},          {"run_id", submission.run.run_id},
           {"model_name", submission.run.model_name}, {"mode", submission.run.mode},
           {"problem_id", submission.problem_id},     {"lang", submission.lang},
           {"submit_count", submission.number},       {"submitted_at", iso_time(submission.submitted_at)},
           {"archived", submission.archived},         {"final_status", "pending"}};
  if (!verdict) return row;
  row.update(standing(*verdict));
  row.update({{"total_score", tidy_number(verdict->total_score)},
              {"machine_failure", verdict->failure.has_value()}});
  return row;
}

Json list_submissions(Ledger& ledger, Fields& arguments, Exchange& exchange) {
  const SubmissionFilter filter{.run = arguments.text("run"),
                                .problem = arguments.text("problem"),
                                .with_archived = arguments.flag("archived").value_or(false)};
  const auto status = arguments.text("status");
  if (status && lower_case(*status) != "pending" && !parse_verdict(*status))
    arguments.reject("status", "a verdict, such as WA, or pending");
  const auto verdict = parse_verdict(status.value_or(""));
  const auto page_after = arguments.integer("after", 0, std::int64_t{1} << 53U);
  arguments.refuse_unknown();
  // As text, since a tree of the rows would take ten times the memory.
  std::string reply = R"({"submissions":[)";
  SubmissionPage page{.next = page_after.value_or(0)};
  do {
    page = ledger.list_submissions(filter, *page.next);
    for (const ListedSubmission& listed : page.listed) {
      if (status && verdict != (listed.verdict ? std::optional{listed.verdict->verdict} : std::nullopt))
        continue;
      reply.append(reply.ends_with('[') ? "" : ",").append(to_text(describe(listed)));
    }
    if (reply.size() > protocol::max_reply_part_bytes)
      throw Refusal{"too_large",
                    "There are too many submissions for one reply. Ask for pages, with `after`."};
  } while (page.next && !page_after);
  reply += page.next ? fmt::format(R"(],"next":{}}})", *page.next) : "]}";
  exchange.responder->reply_as_text(reply, "");
  return nullptr;
}

std::string whole_id(Ledger& ledger, const std::string& start) {
  const auto ids = ledger.ids_starting_with(start);
  if (ids.size() == 1) return ids[0];
  throw Refusal{"not_found",
                ids.empty()
                    ? "There is no submission " + in_quotes(start) + ". `judgectl submissions` lists them."
                    : "Several ids start with " + in_quotes(start) + ". Give more of it."};
}

Json show(Ledger& ledger, Fields& arguments, Exchange& exchange) {
  const std::string id = whole_id(ledger, arguments.required_text("submission_id"));
  ListedSubmission listed{ledger.find_submission(id).value(), ledger.latest_result(id)};
  Json reply = describe(listed);
  if (listed.verdict) {
    reply.update(encode_result(*listed.verdict, Disclosure::verdicts));
    reply["runtime_version"] = listed.verdict->runtime_version;
  }
  Json& history = reply["history"] = Json::array();
  for (const Result& verdict : ledger.history(id)) {
    history.emplace_back(standing(verdict))
        .update({{"judged_at", iso_time(verdict.judged_at)},
                 {"runtime_version", verdict.runtime_version},
                 {"problem_hash", verdict.problem_hash}});
  }
  for (const auto& [path, content] : listed.submission.source.files)
    reply["files"].push_back({{"path", path}, {"content", content}});
  exchange.responder->reply(reply, listed.submission.source.code);
  return nullptr;
}

Json rejudge(Catalog& catalog, Ledger& ledger, Rejudger& rejudger, Fields& arguments, Exchange& exchange) {
  SubmissionFilter filter{.run = arguments.text("run"), .problem = arguments.text("problem")};
  for (const std::string& start : arguments.texts("ids").value_or(Words{})) {
    const std::string id = *filter.ids.insert(whole_id(ledger, start)).first;
    if (ledger.find_submission(id).value().archived)
      throw Refusal{"bad_request", "The submission " + id + " was archived by a reset of its run."};
  }
  const bool all = arguments.flag("all").value_or(false);
  const bool stale = arguments.flag("stale").value_or(false);
  const bool dry_run = arguments.flag("dry_run").value_or(false);
  arguments.refuse_unknown();
  if (!all && !stale && !filter.run && !filter.problem && filter.ids.empty()) {
    throw Refusal{"bad_request", "Say what to re-judge: ids, --run, --problem, --stale or --all."};
  }
  catalog.reload_bank();
  rejudger.start(filter, stale, dry_run, exchange.responder);
  return nullptr;
}

}  // namespace

void add_submission_requests(Routes& routes, Catalog& catalog, Ledger& ledger, Rejudger& rejudger) {
  routes.add("submissions", Routes::Access::admin, std::bind_front(list_submissions, std::ref(ledger)));
  routes.add("show", Routes::Access::admin, std::bind_front(show, std::ref(ledger)));
  routes.add("rejudge", Routes::Access::admin,
             std::bind_front(rejudge, std::ref(catalog), std::ref(ledger), std::ref(rejudger)));
}

}  // namespace judged
