#include "gateway/dialects/judge0_codec.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/base64.hpp"
#include "base/time.hpp"

namespace judged::gateway::judge0 {
namespace {

constexpr int record_format = 1;
constexpr std::string_view fields_in_base64_on_request =
    "source_code stdin expected_output stdout stderr compile_output message";

Json encode_stream(const std::string& bytes) { return bytes.empty() ? Json{} : Json(encode_base64(bytes)); }

std::string measured_seconds(Micros time) {
  return seconds_text(to_seconds(std::chrono::ceil<std::chrono::milliseconds>(time)));
}

void set_status(Json& attributes, Status status) {
  attributes["status"] = encode_status(status);
  attributes["status_id"] = static_cast<int>(status);
}

void set_outcome(Json& attributes, const Outcome& outcome) {
  set_status(attributes, outcome.status);
  attributes["message"] = encode_stream(outcome.message);
  attributes["compile_output"] = encode_stream(outcome.compile_output);
  attributes["stdout"] = encode_stream(outcome.output);
  attributes["stderr"] = encode_stream(outcome.errors);
  for (const char* name : {"time", "wall_time", "memory", "exit_code", "exit_signal", "finished_at"})
    attributes[name] = nullptr;
  if (outcome.status != Status::in_queue) attributes["finished_at"] = iso_time(time_now());
  if (!outcome.run) return;
  attributes["time"] = measured_seconds(outcome.run->time);
  attributes["wall_time"] = measured_seconds(outcome.run->wall_time);
  attributes["memory"] = to_kibibytes(outcome.run->memory);
  attributes["exit_code"] = outcome.run->exit_code;
  if (outcome.run->exit_signal != 0) attributes["exit_signal"] = outcome.run->exit_signal;
}

Json attributes_of(const Submission& submission) {
  const Language& language = submission.language;
  Json attributes{{"token", submission.token},
                  {"created_at", iso_time(submission.created_at)},
                  {"language_id", language.id},
                  {"language", {{"id", language.id}, {"name", language.name}}}};
  for (const auto& [name, member, base64] : text_attributes) {
    Json& value = attributes[name];
    if (const Submission::Text& text = submission.*member)
      value = base64 == TextAttribute::Base64::never ? *text : encode_base64(*text);
  }
  for (const NumberAttribute& each : number_attributes) {
    const double value = submission.numbers.*each.member;
    attributes[each.name] =
        each.kind == NumberAttribute::Kind::seconds ? Json(seconds_text(value)) : tidy_number(value);
  }
  for (const auto& [name, member] : flag_attributes) attributes[name] = submission.*member;
  set_outcome(attributes, {});
  return attributes;
}

std::string stored_bytes(std::string_view base64) {
  std::optional<std::string> bytes = decode_base64(base64);
  if (!bytes) throw BadValue{"The stored submission is damaged."};
  return std::move(*bytes);
}

}  // namespace

std::string encode_record(const Submission& submission) {
  const Language& language = submission.language;
  Json record{
      {"format", record_format}, {"runtime", language.runtime}, {"source_file", language.source_file}};
  if (language.options) record["options"] = *language.options;
  record["attributes"] = attributes_of(submission);
  return to_text(record);
}

Submission decode_record(const Fields& record) {
  if (record.value("format") != record_format)
    throw BadValue{"A newer judge-gateway stored this submission. Upgrade every node."};
  const Fields attributes{record.value("attributes")};
  Submission submission{.language = {.source_file = record.required_text("source_file"),
                                     .runtime = record.required_text("runtime"),
                                     .options = record.texts("options")}};
  for (const auto& [name, member, base64] : text_attributes) {
    if (const auto* text = attributes.value(name).get_ptr<const std::string*>())
      submission.*member = base64 == TextAttribute::Base64::never ? *text : stored_bytes(*text);
  }
  for (const NumberAttribute& each : number_attributes)
    submission.numbers.*each.member = attributes.required_number(each.name, 0, HUGE_VAL);
  for (const auto& [name, member] : flag_attributes) submission.*member = attributes.value(name) == true;
  return submission;
}

Json finished_record(const Fields& record, const Outcome& outcome) {
  Json finished{{"format", record_format}};
  set_outcome(finished["attributes"] = record.value("attributes"), outcome);
  return finished;
}

const Words& all_fields() {
  static const Words names = Fields{attributes_of({})}.all_keys();
  return names;
}

const Words& default_fields() {
  static const Words names = split("token time memory stdout stderr compile_output message status");
  return names;
}

Json show(const JobStatus& job, const View& view) {
  Json record = parse_json(job.result.empty() ? job.request : job.result);
  Json& attributes = record.at("attributes");
  if (job.state == "active") set_status(attributes, Status::processing);
  Json shown = Json::object();
  for (const std::string& name : view.fields) {
    if (shown.contains(name)) continue;
    Json& value = shown[name] = std::move(attributes[name]);
    if (!view.in_base64 && value.is_string() && is_one_of(name, fields_in_base64_on_request))
      value = stored_bytes(value.get_ref<const std::string&>());
  }
  return shown;
}

Json show_lost(const std::string& token, const View& view) {
  Json record{{"attributes", {{"token", token}}}};
  set_outcome(record["attributes"],
              {Status::internal_error, "The store has lost this submission, or --keep-results is too low."});
  return show({.result = to_text(record)}, view);
}

std::string callback_body(const JobStatus& job) {
  return to_text(show(job, {.fields = default_fields(), .in_base64 = true}));
}

Json encode_status(Status status) {
  const auto id = static_cast<std::size_t>(status);
  return {{"id", id}, {"description", status_descriptions.at(id - 1)}};
}

std::string seconds_text(double seconds) {
  std::string text = fmt::format("{:.6f}", seconds);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
  return text;
}

}  // namespace judged::gateway::judge0
