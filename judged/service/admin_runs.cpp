#include <fmt/core.h>

#include "base/digest.hpp"
#include "judged/service/admin.hpp"
#include "report/render.hpp"
#include "report/report.hpp"

namespace judged {
namespace {

using protocol::Refusal;

Json describe(const RunIdentity& run) {
  return {{"run_id", run.run_id}, {"model_name", run.model_name}, {"mode", run.mode}};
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

Json report_on_runs(RunLog& log, Fields& arguments, Exchange& exchange) {
  const auto list = [&](const char* key) { return arguments.texts(key).value_or(Words{}); };
  const report::Filter filter{list("runs"), list("models"), list("problems")};
  const Words formats = list("formats");
  const bool colour = arguments.flag("colour").value_or(false);
  const bool as_json = arguments.flag("json").value_or(true);
  arguments.refuse_unknown();
  const report::Report made = log.reader().report(filter);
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

Json create_runs(const Config& config, Ledger& ledger, Fields& arguments, Exchange&) {
  std::vector<RunRecord> records;
  Json made = Json::array();
  for (Fields& wanted : arguments.sections("runs")) {
    RunIdentity run{.model_name = wanted.required_text("model_name"),
                    .mode = lower_case(wanted.required_text("mode"))};
    if (run.model_name.empty() || run.model_name.size() > max_model_name_bytes)
      wanted.reject("model_name", "of 1 to 200 bytes");
    if (!config.max_submits.contains(run.mode)) wanted.reject("mode", "iterative or one-shot");
    run.run_id = wanted.text("run_id").value_or(fresh_run_id(run));
    if (!is_valid_run_id(run.run_id)) wanted.reject("run_id", "of 1 to 200 bytes, with no path separator");
    const std::string token = random_token();
    made.emplace_back(describe(run))["token"] = token;
    records.push_back({std::move(run), sha256(token)});
  }
  if (records.empty()) arguments.reject("runs", "a list of at least one run");
  ledger.create_runs(records);
  return {{"runs", made},
          {"socket", config.socket.path.string()},
          {"require_run_token", config.require_run_token}};
}

[[noreturn]] void refuse_unknown_run(const std::string& run_id) {
  throw Refusal{"not_found", "There is no run " + in_quotes(run_id) + ". `judgectl run list` lists them."};
}

RunIdentity known_run(Ledger& ledger, const std::string& run_id) {
  if (auto run = ledger.find_run(run_id)) return std::move(run->identity);
  refuse_unknown_run(run_id);
}

void log_declaration(RunLog& log, const RunIdentity& run, const std::set<std::string>& problems) {
  constexpr std::size_t ids_on_a_line = 2000;  // so that a line stays within what reports read
  std::vector<Words> parts;
  for (const std::string& id : problems) {
    if (parts.empty() || parts.back().size() == ids_on_a_line) parts.emplace_back();
    parts.back().push_back(id);
  }
  Words lines;
  for (const Words& ids : parts)
    lines.push_back(log_line(run, "declare", time_now(), {{"event", "declare"}, {"problem_ids", ids}}));
  log.append_durably(run.run_id, lines);
}

Json find_problems(const Catalog& catalog, Fields& arguments, Exchange&) {
  const auto bank = catalog.bank();
  std::set<std::string> ids;
  for (const std::string& glob : arguments.texts("globs").value_or(Words{})) {
    bool is_used = false;
    for (const auto& entry : bank->contents().working) {
      if (!report::selects({glob}, entry->id) || !bank->find(entry->id).value().problem) continue;
      ids.insert(entry->id);
      is_used = true;
    }
    if (!is_used)
      throw Refusal{"not_found", "No working problem matches " + in_quotes(glob) +
                                     ". `judgectl status` names broken ones."};
  }
  arguments.refuse_unknown();
  return {{"problem_ids", ids}};
}

Json declare_problems(Ledger& ledger, RunLog& log, Fields& arguments, Exchange&) {
  const RunIdentity run = known_run(ledger, arguments.required_text("run_id"));
  const Words ids = arguments.texts("problem_ids").value_or(Words{});
  arguments.refuse_unknown();
  std::set<std::string> new_ones{ids.begin(), ids.end()};
  for (const std::string& id : log.reader().declared_by(run.run_id)) new_ones.erase(id);
  log_declaration(log, run, new_ones);
  return {{"added", new_ones.size()}};
}

Json note_conversations(Ledger& ledger, RunLog& log, Fields& arguments, Exchange&) {
  const RunIdentity run = known_run(ledger, arguments.required_text("run_id"));
  Words lines;
  for (const Fields& each : arguments.sections("conversations")) {
    Json fields{{"event", "conversation"},
                {"problem_id", each.required_text("problem_id")},
                {"ending", head(each.required_text("ending"), 40)}};
    for (const char* key : {"prompt_tokens", "completion_tokens", "cost"}) {
      if (const auto number = each.number(key, 0)) fields[key] = tidy_number(*number);
    }
    each.refuse_unknown();
    lines.push_back(log_line(run, "conversation", time_now(), fields));
  }
  arguments.refuse_unknown();
  log.append_durably(run.run_id, lines);
  return Json::object();
}

Json list_runs(Ledger& ledger, Fields&, Exchange&) {
  Json runs = Json::array();
  for (const RunRecord& run : ledger.list_runs()) {
    runs.emplace_back(describe(run.identity))
        .update({{"created_at", iso_time(run.created_at)},
                 {"has_token", !run.token_hash.empty()},
                 {"submissions", run.submissions},
                 {"problems", run.problems}});
  }
  return {{"runs", std::move(runs)}};
}

Json reset_run(Ledger& ledger, RunLog& log, Submissions& submissions, Fields& arguments, Exchange&) {
  const std::string run_id = arguments.required_text("run_id");
  const auto problem_id = arguments.text("problem_id");
  arguments.refuse_unknown();
  if (!is_valid_run_id(run_id) || (!ledger.find_run(run_id) && !log.has_log(run_id)))
    refuse_unknown_run(run_id);
  const std::set<std::string> declared =
      problem_id ? std::set<std::string>{} : log.reader().declared_by(run_id);
  const RunLog::Archived archived = log.reset_run(
      {run_id, problem_id}, std::bind_front(&Submissions::while_settled, &submissions, run_id, problem_id));
  if (const auto run = ledger.find_run(run_id)) log_declaration(log, run->identity, declared);
  Json reply{{"archived_submissions", archived.submissions}, {"archived_lines", archived.lines}};
  if (archived.lines > 0) reply["archive_file"] = archived.file.string();
  return reply;
}

}  // namespace

void add_run_requests(Routes& routes, const Config& config, const Catalog& catalog, Ledger& ledger,
                      RunLog& log, Submissions& submissions) {
  routes.add("report", Routes::Access::admin, std::bind_front(report_on_runs, std::ref(log)));
  routes.add("run_create", Routes::Access::admin,
             std::bind_front(create_runs, std::ref(config), std::ref(ledger)));
  routes.add("find_problems", Routes::Access::admin, std::bind_front(find_problems, std::ref(catalog)));
  routes.add("run_declare", Routes::Access::admin,
             std::bind_front(declare_problems, std::ref(ledger), std::ref(log)));
  routes.add("run_conversations", Routes::Access::admin,
             std::bind_front(note_conversations, std::ref(ledger), std::ref(log)));
  routes.add("run_list", Routes::Access::admin, std::bind_front(list_runs, std::ref(ledger)));
  routes.add("run_reset", Routes::Access::admin,
             std::bind_front(reset_run, std::ref(ledger), std::ref(log), std::ref(submissions)));
}

}  // namespace judged
