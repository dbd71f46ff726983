#include "judgectl/solve/judge_desk.hpp"

#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"
#include "judgectl/solve/endpoint.hpp"

namespace judged::ctl {
namespace {

bool is_callers_fault(const Refusal& refusal) {
  return is_one_of(refusal.code(), "bad_request not_found forbidden duplicate too_large");
}

std::string ending_after(const Json& result) {
  const bool has_full_marks = result.value("score", 0.0) >= result.value("total_score", 0.0);
  if (field(result, "final_status") == "AC" && has_full_marks) return "solved";
  return result.at("submits_remaining") == 0 ? "no_submissions_left" : "";
}

}  // namespace

JudgeDesk::JudgeDesk(std::string socket, const PlannedRun& run, std::string problem_id)
    : socket_{std::move(socket)}, caller_(run.caller()), problem_id_{std::move(problem_id)} {}

// A connection for each call, as a model may think for longer than judged keeps an idle one.
Json JudgeDesk::ask(const std::string& op, const Json& arguments) const {
  return PatientClient{socket_}.call({op, arguments, caller_});
}

Words JudgeDesk::languages() const {
  return ask("get_problem", {{"problem_id", problem_id_}}).at("languages");
}

JudgeDesk::Problem JudgeDesk::read_problem() const try {
  Problem problem;
  for (Json offset = 0; !offset.is_null();) {
    Json page = ask("get_problem", {{"problem_id", problem_id_}, {"statement", true}, {"offset", offset}});
    problem = {page.at("languages"), page.at("submits_remaining"), problem.text + field(page, "statement")};
    offset = page["next_offset"];
  }
  return problem;
} catch (const Refusal& refusal) {
  throw Interruption{refusal.what()};
}

Outcome JudgeDesk::carry_out(const chat::Call& call, const std::set<std::string>& told) const try {
  if (const auto objection = objection_to(call)) {
    ask("refused", {{"tool", head(call.tool, 40)}, {"message", *objection}, {"problem_id", problem_id_}});
    return {*objection, true};
  }
  const Json reply = judged_reply(call, told);
  if (call.tool != "submit_code") return {to_text(reply)};
  return {to_text(reply), false, reply.at("submission_id"), ending_after(reply)};
} catch (const Refusal& refusal) {
  if (!is_callers_fault(refusal)) throw Interruption{refusal.what()};
  return {refusal.what(), true};
}

std::optional<std::string> JudgeDesk::objection_to(const chat::Call& call) const {
  if (!tools::is_tool(call.tool)) return "There is no tool " + in_quotes(call.tool) + ".";
  if (!call.arguments) return "The arguments are not a JSON object. Send them again. No attempt was used.";
  if (call.tool == "init_problem")
    return "There is no workspace here. Call get_problem with statement: true instead.";
  if (call.arguments->contains("problem_id") && field(*call.arguments, "problem_id") != problem_id_)
    return "This conversation is only about the problem " + problem_id_ + ". Use that problem_id.";
  return std::nullopt;
}

Json JudgeDesk::judged_reply(const chat::Call& call, const std::set<std::string>& told) const {
  constexpr int most_tries = 3;
  for (int tries = 0; tries < most_tries; ++tries) {
    Json reply = call.tool == "submit_code" ? submit(*call.arguments, told) : ask(call.tool, *call.arguments);
    while (reply.contains("pending") && reply.at("pending") == true)
      reply = ask("get_result", {{"submission_id", reply.at("submission_id")}});
    const bool has_failed =
        call.tool == "submit_code" ? reply.value("machine_failure", false) : field(reply, "verdict") == "IE";
    reply.erase("figures");  // no images follow here
    if (!has_failed) return reply;
  }
  throw Interruption{"The judge failed on " + problem_id_ + " three times. Its log says why."};
}

Json JudgeDesk::submit(const Json& arguments, const std::set<std::string>& told) const try {
  return ask("submit_code", arguments);
} catch (const Refusal& refusal) {
  if (refusal.code() != "duplicate") throw;
  // A kill can come between a submission and its line in the transcript.
  const Json listed =
      PatientClient{socket_}.call({"submissions", {{"run", caller_.at("run_id")}, {"problem", problem_id_}}});
  for (const Json& each : listed.at("submissions")) {
    if (each.at("problem_id") == problem_id_ && !told.contains(field(each, "submission_id")) &&
        !each.value("machine_failure", false))
      return ask("get_result", {{"submission_id", each.at("submission_id")}});
  }
  throw;
}

}  // namespace judged::ctl
