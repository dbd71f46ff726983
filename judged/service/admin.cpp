#include "judged/service/admin.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "judged/doctor/doctor.hpp"
#include "judged/service/admin_problem.hpp"
#include "judged/service/jobs.hpp"
#include "judged/service/replies.hpp"
#include "report/render.hpp"
#include "report/report.hpp"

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

Json describe(const RunIdentity& run) {
  return {{"run_id", run.run_id}, {"model_name", run.model_name}, {"mode", run.mode}};
}

template <class Cache>
Json describe_cache(const Cache& cache) {
  const auto [entries, size, hits, misses] = cache.statistics();
  return {{"entries", entries}, {"bytes", size.count}, {"hits", hits}};
}

std::string fresh_run_id(const RunIdentity& run) {
  std::string name{head(run.model_name, 100)};
  for (char& letter : name) {
    if (static_cast<unsigned char>(letter) < 0x80 && std::isalnum(letter) == 0 && letter != '.') letter = '-';
  }
  name.erase(0, name.find_first_not_of(".-"));
  return fmt::format("{}-{}-{}-{}", name.empty() ? "run" : name, run.mode, iso_time(time_now()).substr(0, 10),
                     random_token().substr(0, 6));
}

}  // namespace

bool Admin::handle(Exchange& exchange) {
  static const std::map<std::string, Json (Admin::*)(Fields&, Exchange&)> requests{
      {"status", &Admin::status},
      {"reload", &Admin::reload},
      {"doctor", &Admin::doctor},
      {"judge", &Admin::judge},
      {"show", &Admin::show},
      {"submissions", &Admin::list_submissions},
      {"rejudge", &Admin::rejudge},
      {"report", &Admin::report},
      {"run_create", &Admin::run_create},
      {"run_list", &Admin::run_list},
      {"run_reset", &Admin::run_reset}};
  const auto request = requests.find(exchange.op);
  if (request == requests.end()) return false;
  if (!exchange.peer.admin) {
    throw Refusal{
        "forbidden",
        exchange.op +
            " is an admin request, for root and the group in socket.admin_group. Try it with sudo."};
  }
  Fields arguments{exchange.arguments};
  try {
    if (const Json result = (this->*request->second)(arguments, exchange); !result.is_null())
      exchange.responder->reply(result);
  } catch (...) {
    throw refusal_for_current_exception(exchange.peer);
  }
  return true;
}

Json Admin::status(Fields&, Exchange&) {
  const Config& config = core_.config;
  const auto bank = core_.bank();
  const auto& [problems, working] = bank->contents();
  Json languages = Json::array();
  for (const auto& [id, language] : core_.languages)
    languages.push_back({{"id", id},
                         {"version", language.version()},
                         {"waiting_interpreter", !language.run.forks_at.empty()},
                         {"linker", language.linker_options.empty() ? "" : language.linker_options.front()}});
  const Scheduler::Load load = core_.engine.load();
  return {{"version", JUDGED_VERSION},
          {"uptime_seconds", (time_now() - started_) / std::chrono::seconds{1}},
          {"workers", config.workers},
          {"busy_workers", load.running},
          {"waiting_tasks", load.waiting},
          {"queued_jobs", core_.queued()},
          {"max_queue", config.max_queue},
          {"pending_submissions", core_.ledger.pending_ids().size()},
          {"waiting_rejudges", rejudger_.waiting()},
          {"problems", working.size()},
          {"broken_problems", problems.size() - working.size()},
          {"require_run_token", config.require_run_token},
          {"stored_source_bytes", core_.ledger.stored_sources().count},
          {"max_stored_source_bytes", config.max_stored_sources.count},
          {"alerts", judged::describe(watch_.alerts()).at("checks")},
          {"languages", languages},
          {"caches",
           {{"headers", describe_cache(core_.compiler.header_cache().headers())},
            {"programs", describe_cache(core_.compiler.programs())},
            {"inputs", describe_cache(core_.graders.inputs().files())}}},
          {"paths", std::map<std::string, std::string>{{"config", config.file},
                                                       {"socket", config.socket.path},
                                                       {"problems_file", config.bank.problems_file},
                                                       {"statement_dir", config.bank.statement_dir},
                                                       {"data_dir", config.bank.data_dir},
                                                       {"state", config.state_dir},
                                                       {"runs_dir", config.runs_dir}}}};
}

Json Admin::reload(Fields&, Exchange&) {
  const auto bank = core_.reload_bank();
  Json broken = Json::array();
  Json warnings = Json::array();
  for (const ProblemCheck* check : bank->contents().all) {
    if (!check->fault.empty()) broken.push_back({{"problem_id", check->id}, {"message", check->fault}});
    for (const std::string& warning : check->warnings)
      warnings.push_back({{"problem_id", check->id}, {"message", warning}});
  }
  return {{"problems", bank->contents().working.size()},
          {"broken", std::move(broken)},
          {"warnings", std::move(warnings)}};
}

Json Admin::doctor(Fields&, Exchange&) {
  Findings findings = examine_running(core_.config, core_.languages, core_.executor);
  std::ranges::move(watch_.alerts(), std::back_inserter(findings));
  return judged::describe(findings);
}

Json Admin::judge(Fields& arguments, Exchange& exchange) {
  auto problem = problem_for_admin(core_, arguments.required_text("problem_id"));
  judge_openly(core_, std::move(problem), {"admin"}, {}, arguments, exchange);
  return nullptr;
}

Json Admin::list_submissions(Fields& arguments, Exchange& exchange) {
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
    page = core_.ledger.list_submissions(filter, *page.next);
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

std::string Admin::whole_id(const std::string& start) {
  const auto ids = core_.ledger.ids_starting_with(start);
  if (ids.size() == 1) return ids[0];
  throw Refusal{"not_found",
                ids.empty()
                    ? "There is no submission " + in_quotes(start) + ". `judgectl submissions` lists them."
                    : "Several ids start with " + in_quotes(start) + ". Give more of it."};
}

Json Admin::show(Fields& arguments, Exchange& exchange) {
  const std::string id = whole_id(arguments.required_text("submission_id"));
  ListedSubmission listed{core_.ledger.find_submission(id).value(), core_.ledger.latest_judgement(id)};
  Json reply = describe(listed);
  if (listed.verdict) {
    reply.update(encode_result(*listed.verdict, Disclosure::verdicts));
    reply["runtime_version"] = listed.verdict->runtime_version;
  }
  Json& history = reply["history"] = Json::array();
  for (const Result& verdict : core_.ledger.history(id)) {
    history.emplace_back(standing(verdict))
        .update({{"judged_at", iso_time(verdict.judged_at)},
                 {"runtime_version", verdict.runtime_version},
                 {"problem_hash", verdict.problem_hash}});
  }
  exchange.responder->reply(reply, listed.submission.source);
  return nullptr;
}

Json Admin::rejudge(Fields& arguments, Exchange& exchange) {
  SubmissionFilter filter{.run = arguments.text("run"), .problem = arguments.text("problem")};
  for (const std::string& start : arguments.texts("ids").value_or(Words{})) {
    const std::string id = *filter.ids.insert(whole_id(start)).first;
    if (core_.ledger.find_submission(id).value().archived)
      throw Refusal{"bad_request", "The submission " + id + " was archived by a reset of its run."};
  }
  const bool all = arguments.flag("all").value_or(false);
  const bool stale = arguments.flag("stale").value_or(false);
  const bool dry_run = arguments.flag("dry_run").value_or(false);
  arguments.refuse_unknown();
  if (!all && !stale && !filter.run && !filter.problem && filter.ids.empty()) {
    throw Refusal{"bad_request", "Say what to re-judge: ids, --run, --problem, --stale or --all."};
  }
  core_.reload_bank();
  rejudger_.start(filter, stale, dry_run, exchange.responder);
  return nullptr;
}

Json Admin::report(Fields& arguments, Exchange& exchange) {
  const auto list = [&](const char* key) { return arguments.texts(key).value_or(Words{}); };
  const report::Filter filter{list("runs"), list("models"), list("problems")};
  const Words formats = list("formats");
  const bool colour = arguments.flag("colour").value_or(false);
  const bool as_json = arguments.flag("json").value_or(true);
  arguments.refuse_unknown();
  const report::Report made = core_.log.reader().report(filter);
  std::string renderings;
  Json sizes = Json::array();
  for (const std::string& name : formats) {
    const auto format = report::parse_format(name);
    if (!format) arguments.reject("formats", "a list from text, markdown, csv and html");
    const std::string rendering = report::render(made, *format, colour);
    sizes.push_back(rendering.size());
    renderings += rendering;
  }
  exchange.responder->reply_as_text(
      R"({"report":)" + (as_json ? report::whole_json(made) : "null") + R"(,"sizes":)" + to_text(sizes) + '}',
      renderings);
  return nullptr;
}

Json Admin::run_create(Fields& arguments, Exchange&) {
  std::vector<RunRecord> records;
  Json made = Json::array();
  for (Fields& wanted : arguments.sections("runs")) {
    RunIdentity run{.model_name = wanted.required_text("model_name"),
                    .mode = lower_case(wanted.required_text("mode"))};
    if (run.model_name.empty() || run.model_name.size() > max_model_name_bytes)
      wanted.reject("model_name", "of 1 to 200 bytes");
    if (!core_.config.max_submits.contains(run.mode)) wanted.reject("mode", "iterative or one-shot");
    run.run_id = wanted.text("run_id").value_or(fresh_run_id(run));
    if (!is_valid_run_id(run.run_id)) wanted.reject("run_id", "of 1 to 200 bytes, with no path separator");
    const std::string token = random_token();
    made.emplace_back(describe(run))["token"] = token;
    records.push_back({std::move(run), sha256(token)});
  }
  if (records.empty()) arguments.reject("runs", "a list of at least one run");
  core_.ledger.create_runs(records);
  return {{"runs", made},
          {"socket", core_.config.socket.path.string()},
          {"require_run_token", core_.config.require_run_token}};
}

Json Admin::run_list(Fields&, Exchange&) {
  Json runs = Json::array();
  for (const RunRecord& run : core_.ledger.list_runs()) {
    runs.emplace_back(describe(run.identity))
        .update({{"created_at", iso_time(run.created_at)},
                 {"has_token", !run.token_hash.empty()},
                 {"submissions", run.submissions},
                 {"problems", run.problems}});
  }
  return {{"runs", std::move(runs)}};
}

Json Admin::run_reset(Fields& arguments, Exchange&) {
  const std::string run_id = arguments.required_text("run_id");
  const auto problem_id = arguments.text("problem_id");
  arguments.refuse_unknown();
  if (!is_valid_run_id(run_id) || (!core_.ledger.find_run(run_id) && !core_.log.has_log(run_id))) {
    throw Refusal{"not_found", "There is no run " + in_quotes(run_id) + ". `judgectl run list` lists them."};
  }
  const RunLog::Archived archived = core_.log.reset_run(
      {run_id, problem_id}, std::bind_front(&Submissions::while_settled, &submissions_, run_id, problem_id));
  Json reply{{"archived_submissions", archived.submissions}, {"archived_lines", archived.lines}};
  if (archived.lines > 0) reply["archive_file"] = archived.file.string();
  return reply;
}

}  // namespace judged
