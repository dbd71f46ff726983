#include <algorithm>

#include "model/codec.hpp"

namespace judged {
namespace {

Json encode_stream(const std::string& bytes, std::string* attachment) {
  if (attachment == nullptr) return bytes;
  attachment->append(bytes);
  return bytes.size();
}

Excerpt decode_stream(const Json& point, const std::string& name, std::string_view& attachment) {
  Excerpt stream;
  if (!point.contains(name)) return stream;
  if (const Json& told = point[name]; told.is_string()) {
    stream.append(told.get_ref<const std::string&>(), SIZE_MAX);
  } else {
    stream.append(attachment.substr(0, told), SIZE_MAX);
    attachment.remove_prefix(stream.head.size());
  }
  stream.total.count = point.value(name + "_bytes", stream.total.count);
  return stream;
}

Json encode_test(const TestResult& test, Disclosure disclosure, std::string* attachment) {
  Json point{{"status", test.verdict},
             {"time", encode_time(test.cpu)},
             {"memory", to_kibibytes(test.memory)},
             {"score", tidy_number(test.score)}};
  if (disclosure == Disclosure::verdicts) return point;
  if (const std::string& why = test.message.empty() ? test.detail : test.message; !why.empty())
    point["message"] = why;
  if (const auto& found = test.difference)
    point["first_difference"] = {{"line", found->line},
                                 {"column", found->column},
                                 {"expected", found->expected},
                                 {"actual", found->actual}};
  if (!test.name.empty()) point["name"] = test.name;
  if (disclosure == Disclosure::messages) return point;
  point["stdout"] = encode_stream(test.output.head, attachment);
  point["stderr"] = encode_stream(test.error.head.empty() ? test.error.tail : test.error.head, attachment);
  point.update({{"stdout_bytes", test.output.total.count},
                {"stderr_bytes", test.error.total.count},
                {"wall_time", encode_time(test.wall)}});
  if (test.exit.code) point["exit_code"] = *test.exit.code;
  if (!test.exit.signal.empty()) point["signal"] = test.exit.signal;
  return point;
}

std::optional<Difference> decode_difference(const Json& point) {
  const auto found = point.find("first_difference");
  if (found == point.end()) return std::nullopt;
  return Difference{found->at("line"), found->at("column"), found->at("expected"), found->at("actual")};
}

TestResult decode_test(const Json& point, std::string_view& attachment) {
  return {.verdict = point.at("status").get<Verdict>(),
          .cpu = from_seconds(point.at("time")),
          .memory = kibibytes(point.at("memory")),
          .score = point.at("score"),
          .message = point.value("message", ""),
          .wall = from_seconds(point.value("wall_time", 0.0)),
          .exit = {point.contains("exit_code") ? std::optional{point["exit_code"].get<int>()} : std::nullopt,
                   point.value("signal", "")},
          .output = decode_stream(point, "stdout", attachment),
          .error = decode_stream(point, "stderr", attachment),
          .difference = decode_difference(point),
          .name = point.value("name", "")};
}

Json encode_failure(const Result& result, const Failure& failure, Disclosure disclosure) {
  Json fields{{"ie_points", Json::array()}};
  for (std::size_t i = 0; i < result.tests.size(); ++i) {
    if (result.tests[i].verdict == Verdict::IE) fields["ie_points"].push_back(i + 1);
  }
  if (disclosure == Disclosure::verdicts) return fields;
  fields.update({{"blame", failure.blame == Failure::Blame::author ? "author" : "machine"},
                 {"message", failure.message}});
  if (!failure.compile_output.empty()) fields["author_compile_output"] = failure.compile_output;
  return fields;
}

}  // namespace

void to_json(Json& json, Verdict verdict) { json = name_of(verdict); }

void from_json(const Json& json, Verdict& verdict) {
  const auto named = parse_verdict(json.get<std::string>());
  if (!named) throw BadJson{to_text(json) + " is no verdict"};
  verdict = *named;
}

Json encode_time(Micros time) {
  return static_cast<double>(std::chrono::ceil<std::chrono::milliseconds>(time).count()) / 1000;
}

std::string end_state_of(Verdict verdict) {
  constexpr std::array finished{Verdict::AC, Verdict::WA, Verdict::PE, Verdict::OLE};
  return std::ranges::count(finished, verdict) > 0 ? "finished" : "error";
}

Json encode_breakdown(const Result& result) {
  Json fields = Json::object();
  for (const auto& [name, score, total_score] : result.groups) {
    fields["groups"].push_back(
        {{"name", name}, {"score", tidy_number(score)}, {"total_score", tidy_number(total_score)}});
  }
  if (result.evaluator) {
    fields["end_state"] = end_state_of(result.verdict);
    fields["details"] = result.evaluator->details ? *result.evaluator->details : Json::object();
  }
  return fields;
}

void decode_breakdown(const Json& fields, Result& result) {
  for (const Json& group : fields.value("groups", Json::array()))
    result.groups.push_back({group.at("name"), group.at("score"), group.at("total_score")});
  if (fields.contains("end_state")) result.evaluator = {std::make_shared<Json>(fields.at("details"))};
}

Json encode_result(const Result& result, Disclosure disclosure, std::string* attachment) {
  Json fields =
      result.failure ? encode_failure(result, *result.failure, disclosure) : encode_breakdown(result);
  fields.update({{"final_status", result.verdict},
                 {"machine_failure", result.failure.has_value()},
                 {"total_score", tidy_number(result.total_score)}});
  const bool is_open = disclosure != Disclosure::verdicts;
  if (is_open) fields["runtime_version"] = result.runtime_version;
  if (result.failure) return fields;

  fields["score"] = tidy_number(result.score);
  if (result.verdict == Verdict::CE || (disclosure >= Disclosure::output && !result.compile_output.empty()))
    fields["compile_output"] = result.compile_output;
  Json& points = fields["points"] = Json::array();
  Json& failed = fields["failed_summary"] = Json::object();
  std::optional<Verdict> first_error;
  for (const TestResult& test : result.tests) {
    const std::size_t number = points.size() + 1;
    points.emplace_back(encode_test(test, disclosure, attachment))["point"] = number;
    if (test.verdict == Verdict::AC || test.verdict == Verdict::OK) continue;
    if (!first_error) first_error = test.verdict;
    if (test.verdict != Verdict::SKIPPED) failed[name_of(test.verdict)].push_back(number);
  }
  if (result.verdict != Verdict::AC && result.verdict != Verdict::OK)
    fields["first_error_type"] = first_error.value_or(result.verdict);
  if (disclosure == Disclosure::whole_run) {
    if (result.compilation) fields["compilation"] = encode_test(*result.compilation, disclosure, attachment);
    for (const auto& [path, bytes] : result.fetched)
      fields["fetched"].push_back({{"path", path}, {"content", encode_stream(bytes, attachment)}});
  }
  if (is_open && result.evaluator && result.evaluator->secret) {
    const auto& [status, hundredths, details, output, error] = *result.evaluator->secret;
    fields["evaluator"] = {{"status", status},
                           {"hundredths", hundredths},
                           {"details", details},
                           {"stdout", output},
                           {"stderr", error}};
  }
  return fields;
}

Result decode_result(const Json& fields, std::string_view attachment) {
  Result result{.verdict = fields.at("final_status").get<Verdict>(),
                .score = fields.value("score", 0.0),
                .total_score = fields.at("total_score"),
                .compile_output = fields.value("compile_output", ""),
                .runtime_version = fields.value("runtime_version", "")};
  if (fields.at("machine_failure") == true) {
    result.failure = {
        fields.value("blame", "") == "author" ? Failure::Blame::author : Failure::Blame::machine,
        fields.value("message", ""), fields.value("author_compile_output", "")};
    return result;
  }
  for (const Json& point : fields.at("points")) result.tests.push_back(decode_test(point, attachment));
  if (fields.contains("compilation"))
    result.compilation = std::make_shared<TestResult>(decode_test(fields["compilation"], attachment));
  for (const Json& file : fields.value("fetched", Json::array()))
    result.fetched.push_back({file.at("path"), decode_stream(file, "content", attachment).head});
  decode_breakdown(fields, result);
  if (const auto told = fields.find("evaluator"); told != fields.end() && result.evaluator) {
    result.evaluator->secret = {told->at("status"), told->at("hundredths"), told->at("details"),
                                told->at("stdout"), told->at("stderr")};
  }
  return result;
}

}  // namespace judged
