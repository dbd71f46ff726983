#include "judged/service/tools.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/fences.hpp"
#include "judged/bank/statement.hpp"
#include "judged/service/reading.hpp"
#include "judged/service/replies.hpp"
#include "protocol/job_check.hpp"
#include "report/report.hpp"

namespace judged {
namespace {

using protocol::Refusal;

RunIdentity run_of_token(Ledger& ledger, const std::string& token) {
  if (auto run = ledger.run_with_token(sha256(token))) return std::move(*run);
  throw Refusal{"bad_token", "No run has this token. Use one that `judgectl run create` printed."};
}

void tell_run_of_token(const Config& config, Ledger& ledger, Exchange& exchange) {
  const std::string token = Fields{exchange.caller}.text("token").value_or("");
  if (token.empty() && !config.require_run_token) return exchange.responder->reply(Json::object());
  const RunIdentity run = run_of_token(ledger, token);
  exchange.responder->reply({{"run_id", run.run_id}, {"model_name", run.model_name}, {"mode", run.mode}});
}

RunIdentity read_caller(Fields& caller, Ledger& ledger) {
  if (const auto token = caller.text("token"); token && !caller.has("run_id"))
    return run_of_token(ledger, *token);
  RunIdentity run{caller.text("run_id").value_or(""),
                  std::string{head(caller.text("model_name").value_or("unknown"), max_model_name_bytes)},
                  lower_case(head(caller.text("mode").value_or("iterative"), 40))};
  if (is_valid_run_id(run.run_id)) return run;
  throw Refusal{
      "bad_request",
      "RUN_ID " + in_quotes(run.run_id) +
          " cannot name a log file. Use 1 to 200 bytes with no path separator or control character."};
}

// Checked before anything else, as it explains a missing argument too.
void allow_only(const Fields& arguments, const std::string& tool, const std::vector<std::string>& names) {
  for (const std::string& key : arguments.all_keys()) {
    if (std::ranges::find(names, key) != names.end() || (tool == "run_test" && key == "stdin_attached"))
      continue;
    throw Refusal{
        "bad_request",
        fmt::format(
            "Unknown argument {}: {} takes {}. Limits and compiler options come from the server alone.",
            in_quotes(key), tool, names.empty() ? "none" : join(names))};
  }
}

// At most what a call adds to the log and the ledger.
std::size_t storage_for(const Exchange& exchange, bool has_log) {
  constexpr std::size_t line = 8192;  // with each byte of its texts escaped
  constexpr std::size_t block = 4096;
  const bool stores_arguments = exchange.op == "submit_code" || exchange.op == "init_done";
  return line + (has_log ? 0 : block) + (stores_arguments ? block + to_text(exchange.arguments).size() : 0);
}

std::vector<File> read_further_files(Fields& arguments) {
  std::vector<File> files;
  if (arguments.value("files").is_string() && !is_given(arguments, "files")) return files;
  for (const Fields& file : arguments.sections("files")) {
    files.push_back({file.required_text("path"), file.required_text("content")});
    file.refuse_unknown();
  }
  return files;
}

std::size_t offset_in(Fields& arguments) {
  return static_cast<std::size_t>(
      is_given(arguments, "offset") ? arguments.integer("offset", 0, INT32_MAX).value() : 0);
}

Json describe_for_run(const Problem& problem, const RunIdentity& run, Ledger& ledger) {
  Json fields = describe(problem);
  fields["init_state"] = ledger.is_initialised(run.run_id, problem.id) ? "initialized" : "not_initialized";
  return fields;
}

}  // namespace

bool Tools::handle(Exchange& exchange) {
  struct Tool {
    void (Tools::*serve)(Request&);
    std::vector<std::string> arguments;
  };
  static const std::map<std::string, Tool> tools{
      {"list_problems", {&Tools::list_problems, {"offset"}}},
      {"init_problem", {&Tools::init_problem, {"problem_id", "target_dir"}}},
      {"init_done", {&Tools::init_done, {"problem_id", "directory", "other_files"}}},
      {"get_problem", {&Tools::get_problem, {"problem_id", "statement", "offset"}}},
      {"run_test", {&Tools::run_test, {"problem_id", "code", "lang", "files", "sample_no", "stdin"}}},
      {"submit_code", {&Tools::submit_code, {"problem_id", "code", "lang", "files"}}},
      {"get_result", {&Tools::get_result, {"submission_id"}}},
      {"get_statistics", {&Tools::get_statistics, {}}},
      {"refused", {&Tools::log_refusal, {"tool", "message", "problem_id"}}}};
  if (exchange.op == "which_run") {
    tell_run_of_token(config_, ledger_, exchange);
    return true;
  }
  const auto tool = tools.find(exchange.op);
  if (tool == tools.end()) return false;

  Fields caller{exchange.caller};
  Request request{.call = {read_caller(caller, ledger_), exchange.op, Json::object(), time_now(), &log_,
                           exchange.responder, exchange.peer},
                  .attachment = std::move(exchange.attachment)};
  // These refusals are not logged: the log may be another's, or the disk short.
  require_token(request.call.run.run_id, caller.text("token").value_or(""));
  admission_.store(exchange.peer, storage_for(exchange, log_.has_log(request.call.run.run_id)));
  try {
    request.arguments = Fields{exchange.arguments};
    if (const auto id = request.arguments.text("problem_id"))
      request.call.logged["problem_id"] = head(*id, 200);
    admit(request.call.run);
    allow_only(request.arguments, exchange.op, tool->second.arguments);
    (this->*tool->second.serve)(request);
  } catch (...) {
    request.call.refuse(refusal_for_current_exception());
  }
  return true;
}

void Tools::require_token(const std::string& run_id, const std::string& token) {
  const auto known = ledger_.find_run(run_id);
  const bool needs_token = config_.require_run_token || (known && !known->token_hash.empty());
  if (needs_token && (!known || known->token_hash != sha256(token))) {
    throw Refusal{"forbidden", "The run " + in_quotes(run_id) +
                                   " needs its token. Set RUN_ID and RUN_TOKEN as `judgectl run create` "
                                   "printed them, or ask the judge's operator for them."};
  }
}

void Tools::admit(const RunIdentity& run) {
  if (!config_.max_submits.contains(run.mode)) {
    throw Refusal{"bad_request", "Unknown MODE " + in_quotes(run.mode) + ". Use iterative or one-shot."};
  }
  if (const auto known = ledger_.find_run(run.run_id)) require_same_run(known->identity, run);
}

void Tools::list_problems(Request& request) {
  const std::size_t offset = offset_in(request.arguments);
  const auto bank = catalog_.bank();
  const auto& working = bank->contents().working;
  Json reply{{"problems", Json::array()}, {"total", 0}};
  std::size_t size = 100;
  for (std::size_t index = offset; index < working.size(); ++index) {
    const auto loaded = bank->find(working[index]->id).value().problem;
    if (!loaded) continue;  // its files have broken since the bank was read
    Json problem = describe_for_run(*loaded, request.call.run, ledger_);
    if ((size += to_text(problem).size() + 1) > protocol::max_tool_reply_bytes) {
      reply["next_offset"] = index;
      break;
    }
    reply["problems"].push_back(std::move(problem));
  }
  reply["total"] = bank->working_count();  // last, since this page may have found some broken
  request.call.answer(reply, {{"args_digest", fmt::format("offset={}", offset)}});
}

void Tools::init_problem(Request& request) {
  const auto problem = catalog_.problem(request.arguments.required_text("problem_id"));
  Json files = Json::array();
  std::string contents;
  for (const auto& [path, bytes] : public_files(*problem, catalog_.languages(), config_)) {
    files.push_back({{"path", path}, {"size", bytes.size()}});
    contents += bytes;
  }
  const auto starter = problem->evaluator ? problem->evaluator->template_file : "";
  const bool initialised = ledger_.is_initialised(request.call.run.run_id, problem->id);
  Json reply{{"problem_id", problem->id},
             {"statement_name", statement_file_name(config_)},
             {"template_name", starter.filename().string()},
             {"already_initialized", initialised},
             {"files", std::move(files)}};
  contents += add_figures(reply, *problem);
  request.call.responder->reply(reply, contents);
}

void Tools::init_done(Request& request) {
  ToolCall& call = request.call;
  call.tool = "init_problem";
  const auto problem = catalog_.problem(request.arguments.required_text("problem_id"));
  call.logged["args_digest"] =
      fmt::format("directory={}", tail(request.arguments.text("directory").value_or(""), 300));
  if (!ledger_.is_initialised(call.run.run_id, problem->id)) {
    for (const std::string& name : request.arguments.texts("other_files").value_or(Words{})) {
      if (Json& names = call.logged["other_files"]; names.size() < 20) names.push_back(head(name, 255));
    }
  }
  ledger_.mark_initialised(call.run.run_id, problem->id);
  call.answer(Json::object());
}

void Tools::get_problem(Request& request) {
  const RunIdentity& run = request.call.run;
  const auto problem = catalog_.problem(request.arguments.required_text("problem_id"));
  const bool wants_statement =
      is_given(request.arguments, "statement") && request.arguments.flag("statement") == true;
  const std::size_t offset = offset_in(request.arguments);
  if (offset > 0 && !wants_statement)
    throw Refusal{"bad_request", "offset is for the pages of a statement. Add statement: true."};
  const std::string text = wants_statement ? public_text(*problem, catalog_.languages(), config_) : "";
  if (offset > text.size()) request.arguments.reject("offset", "the next_offset of the previous reply");
  if (wants_statement) ledger_.mark_initialised(run.run_id, problem->id);
  Json reply = describe_for_run(*problem, run, ledger_);
  reply["io_mode"] = io_mode_names.at(static_cast<std::size_t>(problem->io_mode));
  if (!problem->input_file.empty()) reply["input_file"] = problem->input_file;
  if (!problem->output_file.empty()) reply["output_file"] = problem->output_file;
  for (const std::string& id : problem->languages) {
    const Language& language = catalog_.languages().at(id);
    if (const double factor = problem->time_factor_of(language); factor != 1)
      reply["time_factors"][id] = tidy_number(factor);
    if (const double factor = problem->memory_factor_of(language); factor != 1)
      reply["memory_factors"][id] = tidy_number(factor);
    if (problem->grader_of(language) != nullptr) reply["has_grader"] = true;
  }
  reply["sample_groups"] = problem->sample_count;
  reply["submits_remaining"] =
      std::max(0, config_.max_submits.at(run.mode) - ledger_.attempts(run.run_id, problem->id));
  if (!wants_statement) return request.call.answer(reply);
  const std::string images = offset == 0 ? add_figures(reply, *problem) : "";
  add_page(reply, text, offset);
  request.call.write_log({{"statement", true}, {"args_digest", fmt::format("offset={}", offset)}});
  request.call.responder->reply(reply, images);
}

Attempt Tools::read_attempt(Request& request) {
  auto problem = catalog_.problem(request.arguments.required_text("problem_id"));
  Source source{.code = request.arguments.required_text("code"),
                .files = read_further_files(request.arguments)};
  const std::string lang = request.arguments.text("lang").value_or("");
  request.call.logged["args_digest"] = digest_of_code(lang, source);
  const Language& language = catalog_.language(*problem, lang);
  protocol::check_source_size(source.size());
  if (!source.files.empty())
    protocol::check_source(source, runtime_of(language), problem->rules.limits.memory);
  if (trim(source.code).empty())
    throw Refusal{"bad_request", "code is empty. Send the program's whole source text. No attempt was used."};
  if (is_wrapped_in_fence(source.code)) {
    throw Refusal{
        "bad_request",
        "code is wrapped in a Markdown fence. Send only the program's text, without the ``` lines or "
        "anything around them. No attempt was used."};
  }
  return {std::move(problem), language, std::move(source)};
}

void Tools::run_test(Request& request) {
  ToolCall& call = request.call;
  if (call.run.mode == "one-shot") {
    throw Refusal{"forbidden",
                  "run_test is not available in one-shot mode. Check the code by yourself, then "
                  "call submit_code once."};
  }
  trials_.start(call, read_attempt(request), request.arguments, std::move(request.attachment));
}

void Tools::submit_code(Request& request) { submissions_.submit(request.call, read_attempt(request)); }

void Tools::get_result(Request& request) {
  const std::string id = request.arguments.required_text("submission_id");
  request.call.logged["args_digest"] = fmt::format("submission_id={}", head(id, 80));
  submissions_.await(request.call, id);
}

void Tools::get_statistics(Request& request) {
  const auto only_run = config_.require_run_token ? std::optional{request.call.run.run_id} : std::nullopt;
  request.call.answer(report::statistics(log_.reader().report({}, only_run), protocol::max_tool_reply_bytes));
}

void Tools::log_refusal(Request& request) {
  request.call.tool = head(request.arguments.required_text("tool"), 40);
  request.call.answer(Json::object(),
                      {{"refused", true}, {"error", head(request.arguments.required_text("message"), 500)}});
}

}  // namespace judged
