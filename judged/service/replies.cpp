#include "judged/service/replies.hpp"

#include "judged/graders/functions/redaction.hpp"
#include "judged/service/tool_call.hpp"
#include "protocol/limits.hpp"

namespace judged {
namespace {

std::size_t size_of(const Json& value) { return to_text(value).size(); }

// Escapes can make text six times as long, so measure it as it will be sent.
template <class Cut>
std::string within(std::string_view text, std::size_t budget, Cut cut) {
  text = cut(text, budget);
  while (size_of(text) > budget) text = cut(text, text.size() * budget / size_of(text));
  return std::string{text};
}

std::string cut_mark(std::uint64_t total) {
  return "\n[… truncated; " + std::to_string(total) + " bytes in all]\n";
}

std::string cut_diagnostics(const std::string& text, std::size_t budget) {
  const std::string kept = within(text, budget, head);
  return kept.size() == text.size() ? kept : kept + "\n[… truncated]\n";
}

// A traceback matters at its end, and other output at its start.
void add_stream(Json& reply, const std::string& name, const Excerpt& stream, std::size_t head_budget,
                std::size_t tail_budget) {
  if (stream.whole() && size_of(stream.head) <= head_budget + tail_budget) {
    reply[name] = stream.head;
    return;
  }
  reply[name] = within(stream.head, head_budget, head) + cut_mark(stream.total.count) +
                within(stream.tail, tail_budget, tail);
  reply[name + "_truncated"] = true;
}

// Returns how many items it removed.
std::size_t keep_first(Json& list, std::size_t count) {
  auto& items = list.get_ref<Json::array_t&>();
  const std::size_t removed = items.size() - std::min(items.size(), count);
  items.resize(items.size() - removed);
  return removed;
}

// Such as "TLE 4; WA 1, 2".
std::string in_short(const Json& failed_summary) {
  constexpr std::size_t most_numbers = 12;
  Words parts;
  for (const auto& [status, numbers] : failed_summary.items()) {
    Words first;
    for (std::size_t index = 0; index < std::min(numbers.size(), most_numbers); ++index)
      first.push_back(to_text(numbers[index]));
    const std::size_t more = numbers.size() - first.size();
    parts.push_back(status + " " + join(first) + (more > 0 ? " and " + std::to_string(more) + " more" : ""));
  }
  return join(parts, "; ");
}

}  // namespace

Json standing(const Result& result) {
  return {{"final_status", name_of(result.verdict)}, {"score", tidy_number(result.score)}};
}

Json describe(const Problem& problem) {
  return {{"problem_id", problem.id},
          {"name", problem.name},
          {"test_point_count", problem.evaluator ? 1 : problem.tests.size()},
          {"total_score", tidy_number(problem.total_score)},
          {"time_limit_cpu", tidy_number(to_seconds(problem.rules.limits.cpu))},
          {"time_limit_wall", tidy_number(to_seconds(problem.rules.limits.wall))},
          {"memory_limit_kb", to_kibibytes(problem.rules.limits.memory)},
          {"languages", problem.languages}};
}

Json describe_trial(const Result& result, std::optional<std::size_t> first_sample) {
  Json reply{{"verdict", result.verdict}, {"stdout", ""}, {"stderr", ""}, {"time", 0}, {"memory", 0}};
  if (result.failure) {
    reply["detail"] = "The judge failed, not your program. Try again.";
    return reply;
  }
  const std::vector<TestResult>& tests = result.tests;
  if (!result.compile_output.empty())
    reply["compile_output"] = cut_diagnostics(result.compile_output, tests.empty() ? 6000 : 1000);
  if (tests.empty()) return reply;

  const auto failed =
      std::ranges::find_if(tests, [](const TestResult& test) { return test.verdict != Verdict::AC; });
  const auto shown = failed != tests.end() ? failed : std::ranges::max_element(tests, {}, &TestResult::cpu);
  reply.update({{"verdict", shown->verdict},
                {"time", encode_time(shown->cpu)},
                {"memory", to_kibibytes(shown->memory)}});
  add_stream(reply, "stdout", shown->output, 3500, 500);
  add_stream(reply, "stderr", shown->error, 1000, 1400);
  if (!shown->detail.empty()) reply["detail"] = shown->detail;
  if (!shown->message.empty()) reply["checker_message"] = within(shown->message, 1000, head);
  if (!shown->exit.signal.empty()) reply["signal"] = shown->exit.signal;
  if (shown->exit.code) reply["exit_code"] = *shown->exit.code;
  if (!first_sample) return reply;
  const auto index = static_cast<std::size_t>(shown - tests.begin());
  reply["sample_no"] = *first_sample + index;
  reply["samples_run"] = failed != tests.end() ? index + 1 : tests.size();
  if (const auto& difference = shown->difference) {
    reply["first_difference"] = {{"sample", *first_sample + index},
                                 {"line", difference->line},
                                 {"column", difference->column},
                                 {"expected", difference->expected},
                                 {"actual", difference->actual}};
  }
  return reply;
}

JobListener listener_for(const std::shared_ptr<Responder>& responder, std::shared_ptr<void> place,
                         std::function<protocol::Message(const Result&)> reply_to) {
  return {
      [responder, place = std::move(place), reply_to = std::move(reply_to)](const Result& result) mutable {
        place.reset();
        try {
          const auto [reply, attachment] = reply_to(result);
          responder->reply(reply, attachment);
        } catch (...) {
          responder->refuse(refusal_for_current_exception());
        }
      },
      [responder](std::size_t done, std::size_t total) { responder->progress(done, total, "judging"); },
      [responder] { return responder->over(); }};
}

void add_page(Json& reply, std::string_view text, std::size_t offset) {
  constexpr std::size_t room_for_keys = 60;
  constexpr std::size_t least_page = 1000;
  const std::size_t used =
      std::min(size_of(reply) + room_for_keys, protocol::max_tool_reply_bytes - least_page);
  const std::string page = within(text.substr(offset), protocol::max_tool_reply_bytes - used, head);
  reply["statement"] = page;
  if (offset + page.size() < text.size()) reply["next_offset"] = offset + page.size();
}

Json fitted(Json reply) {
  constexpr std::size_t numbers_kept = 100;
  if (reply.contains("compile_output"))
    reply["compile_output"] = cut_diagnostics(reply["compile_output"], 6000);
  if (reply.contains("groups")) {
    std::size_t omitted = 0;
    for (Json& groups = reply["groups"]; size_of(groups) > 3000;)
      omitted += keep_first(groups, groups.size() * 3 / 4);
    if (omitted > 0) reply["groups_omitted"] = omitted;
  }
  if (reply.contains("details")) functions::fit_details(reply["details"], 8000);
  if (reply.contains("ie_points")) keep_first(reply["ie_points"], 10 * numbers_kept);
  if (!reply.contains("points") || size_of(reply) <= protocol::max_tool_reply_bytes) return reply;

  std::size_t numbers_omitted = 0;
  for (Json& numbers : reply["failed_summary"]) numbers_omitted += keep_first(numbers, numbers_kept);
  if (numbers_omitted > 0) reply["failed_summary_omitted"] = numbers_omitted;

  const Json all = std::exchange(reply["points"], Json::array());
  reply["points_omitted"] = all.size();
  std::size_t size = size_of(reply);
  for (const Json& point : all) {
    if (const auto verdict = point["status"].get<Verdict>();
        verdict == Verdict::AC || verdict == Verdict::SKIPPED)
      continue;
    if ((size += size_of(point) + 1) > protocol::max_tool_reply_bytes) break;
    reply["points"].push_back(point);
  }
  reply["points_omitted"] = all.size() - reply["points"].size();
  return reply;
}

Json result_fields(const Submission& submission, const Result& result) {
  Json fields = Json::object();
  const Json told = encode_result(result, Disclosure::verdicts);
  for (const char* key :
       {"machine_failure", "total_score", "ie_points", "score", "first_error_type", "end_state"}) {
    if (told.contains(key)) fields[key] = told[key];
  }
  fields.update({{"problem_id", submission.problem_id},
                 {"submission_id", submission.id},
                 {"pending", false},
                 {"args_digest", digest_of_code(submission.lang, submission.source)},
                 {"lang", submission.lang},
                 {"submit_count", submission.number - (result.failure ? 1 : 0)},
                 {"verdict", name_of(result.verdict)},
                 {"runtime_version", result.runtime_version},
                 {"problem_hash", result.problem_hash}});
  std::map<std::string, int> counts;
  for (const TestResult& point : result.tests) ++counts[name_of(point.verdict)];
  if (!result.failure) fields["test_summary"] = counts;
  if (const Json failed = told.value("failed_summary", Json::object()); !failed.empty())
    fields["failed_points"] = in_short(failed);
  return fields;
}

}  // namespace judged
