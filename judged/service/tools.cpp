#include "judged/service/tools.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "judged/bank/samples.hpp"
#include "judged/bank/statement.hpp"
#include "judged/graders/test_data.hpp"
#include "judged/service/replies.hpp"
#include "report/report.hpp"

namespace judged {
namespace {

using protocol::Refusal;

// MCP clients give up after a minute.
constexpr Micros run_test_patience = std::chrono::seconds{45};

RunIdentity run_of_token(Ledger& ledger, const std::string& token) {
  if (auto run = ledger.run_with_token(sha256(token))) return std::move(*run);
  throw Refusal{"bad_token", "No run has this token. Use one that `judgectl run create` printed."};
}

void tell_run_of_token(Core& core, Exchange& exchange) {
  const std::string token = Fields{exchange.caller}.text("token").value_or("");
  if (token.empty() && !core.config.require_run_token) return exchange.responder->reply(Json::object());
  const RunIdentity run = run_of_token(core.ledger, token);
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

// Some clients send "" or "null" for an optional argument that they leave out.
bool is_given(Fields& arguments, const std::string& key) {
  const auto text = arguments.text(key);
  return text && !text->empty() && *text != "null";
}

// At most what a call adds to the log and the ledger.
std::size_t storage_for(const Exchange& exchange, bool has_log) {
  constexpr std::size_t line = 8192;  // with each byte of its texts escaped
  constexpr std::size_t block = 4096;
  const bool stores_arguments = exchange.op == "submit_code" || exchange.op == "init_done";
  return line + (has_log ? 0 : block) + (stores_arguments ? block + to_text(exchange.arguments).size() : 0);
}

Json describe_for_run(const Problem& problem, const RunIdentity& run, Ledger& ledger) {
  Json fields = describe(problem);
  fields["init_state"] = ledger.is_initialised(run.run_id, problem.id) ? "initialized" : "not_initialized";
  return fields;
}

// What run_test runs a program on: its caller's input, one sample, or else all of them.
struct TrialInput {
  std::optional<std::string> text;
  std::optional<std::size_t> sample_no;
};

TrialInput choose_input(const Problem& problem, Fields& arguments, std::string attachment) {
  auto text = arguments.flag("stdin_attached") == true ? std::move(attachment) : arguments.text("stdin");
  const bool by_number = is_given(arguments, "sample_no");
  if (by_number && text && !text->empty()) throw Refusal{"bad_request", "Give sample_no or stdin, not both."};
  if (!by_number && (text || problem.evaluator)) {
    protocol::check_stdin_size(text ? text->size() : 0);
    return {std::move(text).value_or("")};
  }
  if (problem.sample_count == 0)
    throw Refusal{"bad_request", problem.id + " has no samples. Give stdin instead of sample_no."};
  if (!by_number) return {};
  return {.sample_no = arguments.integer("sample_no", 1, static_cast<std::int64_t>(problem.sample_count))};
}

TestSupply tests_of(TrialInput input, std::shared_ptr<const Problem> problem) {
  return tests_from_memory([input = std::move(input), problem = std::move(problem)]() mutable {
    std::vector<GivenTest> tests;
    if (input.text) {
      if (!problem->binary) normalise(*input.text);
      tests.push_back({std::move(*input.text)});
      return tests;
    }
    for (Sample& sample : read_samples(*problem))
      tests.push_back({std::move(sample.input), std::move(sample.answer)});
    if (input.sample_no) return std::vector{std::move(tests.at(*input.sample_no - 1))};
    if (tests.size() == problem->sample_count) return tests;
    throw std::runtime_error{problem->sample_zip.string() + " has changed; run `judgectl reload`"};
  });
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
      {"get_problem", {&Tools::get_problem, {"problem_id"}}},
      {"run_test", {&Tools::run_test, {"problem_id", "code", "lang", "sample_no", "stdin"}}},
      {"submit_code", {&Tools::submit_code, {"problem_id", "code", "lang"}}},
      {"get_result", {&Tools::get_result, {"submission_id"}}},
      {"get_statistics", {&Tools::get_statistics, {}}},
      {"refused", {&Tools::log_refusal, {"tool", "message", "problem_id"}}}};
  if (exchange.op == "which_run") {
    tell_run_of_token(core_, exchange);
    return true;
  }
  const auto tool = tools.find(exchange.op);
  if (tool == tools.end()) return false;

  Fields caller{exchange.caller};
  Request request{.call = {read_caller(caller, core_.ledger), exchange.op, Json::object(), time_now(),
                           &core_.log, exchange.responder, exchange.peer},
                  .attachment = std::move(exchange.attachment)};
  // These refusals are not logged: the log may be another's, or the disk short.
  require_token(request.call.run.run_id, caller.text("token").value_or(""));
  core_.shares.store(exchange.peer, storage_for(exchange, core_.log.has_log(request.call.run.run_id)));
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
  const auto known = core_.ledger.find_run(run_id);
  const bool needs_token = core_.config.require_run_token || (known && !known->token_hash.empty());
  if (needs_token && (!known || known->token_hash != sha256(token))) {
    throw Refusal{"forbidden", "The run " + in_quotes(run_id) +
                                   " needs its token. Set RUN_ID and RUN_TOKEN as `judgectl run create` "
                                   "printed them, or ask the judge's operator for them."};
  }
}

void Tools::admit(const RunIdentity& run) {
  if (!core_.config.max_submits.contains(run.mode)) {
    throw Refusal{"bad_request", "Unknown MODE " + in_quotes(run.mode) + ". Use iterative or one-shot."};
  }
  if (const auto known = core_.ledger.find_run(run.run_id)) require_same_run(known->identity, run);
}

void Tools::list_problems(Request& request) {
  const auto offset = static_cast<std::size_t>(
      is_given(request.arguments, "offset") ? request.arguments.integer("offset", 0, INT32_MAX).value() : 0);
  const auto bank = core_.bank();
  const auto& working = bank->contents().working;
  Json reply{{"problems", Json::array()}, {"total", working.size()}};
  std::size_t size = 100;
  for (std::size_t index = offset; index < working.size(); ++index) {
    const auto loaded = bank->find(working[index]->id).value().problem;
    if (!loaded) continue;  // its files have broken since the bank was read
    Json problem = describe_for_run(*loaded, request.call.run, core_.ledger);
    if ((size += to_text(problem).size() + 1) > protocol::max_tool_reply_bytes) {
      reply["next_offset"] = index;
      break;
    }
    reply["problems"].push_back(std::move(problem));
  }
  request.call.answer(reply, {{"args_digest", fmt::format("offset={}", offset)}});
}

void Tools::init_problem(Request& request) {
  const auto problem = core_.problem(request.arguments.required_text("problem_id"));
  if (!exists(problem->statement_file)) {
    throw Refusal{"not_found", "The bank has no statement for " + problem->id +
                                   ". Tell the judge's operator, and go on to another problem."};
  }
  Json files = Json::array();
  std::string contents;
  const auto add = [&](const std::string& path, const std::string& content) {
    files.push_back({{"path", path}, {"size", content.size()}});
    contents += content;
  };
  const std::string statement_name = statement_file_name(core_.config);
  add(statement_name, full_statement(*problem, core_.languages, core_.config));
  int number = 0;
  for (const Sample& sample : read_samples(*problem)) {
    const std::string stem = fmt::format("sample/{}{}", problem->file_prefix, ++number);
    add(stem + ".in", sample.input);
    add(stem + ".ans", sample.answer);
  }
  const auto starter = problem->evaluator ? problem->evaluator->template_file : "";
  if (!starter.empty()) add(starter.filename(), read_file(starter));
  const bool initialised = core_.ledger.is_initialised(request.call.run.run_id, problem->id);
  request.call.responder->reply({{"problem_id", problem->id},
                                 {"statement_name", statement_name},
                                 {"template_name", starter.filename().string()},
                                 {"already_initialized", initialised},
                                 {"files", std::move(files)}},
                                contents);
}

void Tools::init_done(Request& request) {
  ToolCall& call = request.call;
  call.tool = "init_problem";
  const auto problem = core_.problem(request.arguments.required_text("problem_id"));
  call.logged["args_digest"] =
      fmt::format("directory={}", tail(request.arguments.text("directory").value_or(""), 300));
  if (!core_.ledger.is_initialised(call.run.run_id, problem->id)) {
    for (const std::string& name : request.arguments.texts("other_files").value_or(Words{})) {
      if (Json& names = call.logged["other_files"]; names.size() < 20) names.push_back(head(name, 255));
    }
  }
  core_.ledger.mark_initialised(call.run.run_id, problem->id);
  call.answer(Json::object());
}

void Tools::get_problem(Request& request) {
  const RunIdentity& run = request.call.run;
  const auto problem = core_.problem(request.arguments.required_text("problem_id"));
  Json reply = describe_for_run(*problem, run, core_.ledger);
  reply["io_mode"] = io_mode_names.at(static_cast<std::size_t>(problem->io_mode));
  if (!problem->input_file.empty()) reply["input_file"] = problem->input_file;
  if (!problem->output_file.empty()) reply["output_file"] = problem->output_file;
  for (const std::string& id : problem->languages) {
    if (const double factor = core_.languages.at(id).time_factor; factor != 1)
      reply["time_factors"][id] = tidy_number(factor);
  }
  reply["sample_groups"] = problem->sample_count;
  reply["submits_remaining"] =
      std::max(0, core_.config.max_submits.at(run.mode) - core_.ledger.attempts(run.run_id, problem->id));
  request.call.answer(reply);
}

Tools::Attempt Tools::read_attempt(Request& request) {
  auto problem = core_.problem(request.arguments.required_text("problem_id"));
  std::string code = request.arguments.required_text("code");
  const std::string lang = request.arguments.text("lang").value_or("");
  request.call.logged["args_digest"] = digest_of_code(lang, code);
  const Language& language = core_.language(*problem, lang);
  protocol::check_source_size(code.size());
  if (trim(code).empty())
    throw Refusal{"bad_request", "code is empty. Send the program's whole source text. No attempt was used."};
  return {std::move(problem), language, std::move(code)};
}

void Tools::run_test(Request& request) {
  ToolCall& call = request.call;
  if (call.run.mode == "one-shot") {
    throw Refusal{"forbidden",
                  "run_test is not available in one-shot mode. Compile and test in your own workspace, then "
                  "call submit_code once."};
  }
  auto [problem, language, code] = read_attempt(request);
  TrialInput input = choose_input(*problem, request.arguments, std::move(request.attachment));
  Core::Ticket ticket = core_.enter_queue(call.peer, code.size() + (input.text ? input.text->size() : 0));

  const int count = core_.ledger.count_run_test(call.run, problem->id);
  call.logged["run_test_count"] = count;
  if (input.sample_no) call.logged["sample_no"] = *input.sample_no;
  Json extras{{"run_test_count", count}, {"warnings", file_io_warnings(core_.config, *problem, code)}};
  if (count >= core_.config.reminder_threshold) {
    extras["reminder"] = fmt::format(
        "This is run_test call {} on this problem. Samples are only a first check: reason about the limits "
        "and edge cases, then use submit_code.",
        count);
  }

  // The result and the deadline race to end the call.
  const auto ended = std::make_shared<std::atomic_flag>();
  call.responder->set_deadline(std::max(core_.config.batch_timeout, run_test_patience), [call, ended] {
    if (!ended->test_and_set())
      call.refuse({"busy",
                   "run_test did not end in time: the judge is busy, or the samples take long. Try again, "
                   "with one sample_no."});
  });
  // Only an evaluator could tell whether its problem's samples are answered rightly.
  const auto first_sample =
      input.text || problem->evaluator ? std::nullopt : std::optional{input.sample_no.value_or(1)};
  const std::size_t test_count = input.text || input.sample_no ? 1 : problem->sample_count;
  auto answer = [call, ended, extras, first_sample,
                 ticket = std::move(ticket)](const Result& result) mutable {
    ticket.reset();
    Json reply = describe_trial(result, first_sample);
    reply.update(extras);
    if (ended->test_and_set()) return;
    if (result.failure && call.responder->over())
      return call.refuse({"bad_request", "The client left before run_test ended."});
    call.answer(reply, {{"verdict", reply["verdict"]}});
  };
  core_.engine.start(core_.graders.for_trial(problem, language, {.code = std::move(code)},
                                             tests_of(std::move(input), problem), test_count,
                                             first_sample ? Checking::with_difference : Checking::none),
                     {.name = "run_test " + call.run.run_id,
                      .user = call.peer.uid,
                      .run = call.run.run_id,
                      .secrecy = Secrecy::open},
                     {std::move(answer), std::bind_front(&ToolCall::show_progress, call),
                      [responder = call.responder] { return responder->over(); }});
}

void Tools::submit_code(Request& request) {
  auto [problem, language, code] = read_attempt(request);
  submissions_.submit(request.call, std::move(problem), language, std::move(code));
}

void Tools::get_result(Request& request) {
  const std::string id = request.arguments.required_text("submission_id");
  request.call.logged["args_digest"] = fmt::format("submission_id={}", head(id, 80));
  submissions_.await(request.call, id);
}

void Tools::get_statistics(Request& request) {
  const auto only_run =
      core_.config.require_run_token ? std::optional{request.call.run.run_id} : std::nullopt;
  request.call.answer(
      report::statistics(core_.log.reader().report({}, only_run), protocol::max_tool_reply_bytes));
}

void Tools::log_refusal(Request& request) {
  request.call.tool = head(request.arguments.required_text("tool"), 40);
  request.call.answer(Json::object(),
                      {{"refused", true}, {"error", head(request.arguments.required_text("message"), 500)}});
}

}  // namespace judged
