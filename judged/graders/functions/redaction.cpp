#include "judged/graders/functions/redaction.hpp"

#include "base/raw_json.hpp"
#include "base/text.hpp"
#include "judged/graders/functions/frames.hpp"

namespace judged::functions {
namespace {

using Members = std::map<std::string, std::string_view>;

constexpr std::size_t max_value_bytes = 64U << 10U;
constexpr std::size_t max_value_depth = 32;
constexpr std::size_t max_stored_bytes = 1U << 20U;
constexpr std::size_t max_stored_cases = 10'000;
constexpr std::size_t max_status_bytes = 40;

// A solution's value may be one that Python writes and this parser refuses or rounds. It is shown as text.
Json shown_value(std::string_view text) {
  try {
    const Shape shape = shape_of(text);
    const bool has_long_integer = shape.longest_number > 18 && text.find('.') == std::string_view::npos;
    return shape.depth > max_value_depth || has_long_integer ? Json(text) : parse_json(text);
  } catch (const BadJson&) {
    return text;
  }
}

void copy_members(const Members& from, std::initializer_list<const char*> keys, Json& to) {
  for (const char* key : keys) {
    const auto found = from.find(key);
    if (found != from.end() && found->second.size() <= max_value_bytes) to[key] = shown_value(found->second);
  }
}

Json shown_case(const Members& members, bool hidden, bool with_texts) {
  Json shown{{"hidden", hidden}, {"visibility", hidden ? "hidden" : "visible"}};
  copy_members(members, {"time_ms", "memory_kb"}, shown);
  for (const char* key : {"time_ms", "memory_kb"}) {
    if (shown.contains(key) && !shown[key].is_number()) shown.erase(key);
  }
  if (const auto status = members.find("status"); status != members.end() && status->second.starts_with('"'))
    shown["status"] = head(raw_json::unquoted(status->second), max_status_bytes);
  if (!hidden && with_texts)
    copy_members(members, {"case_id", "input", "expected_output", "actual_output"}, shown);
  return shown;
}

Json redact_or_throw(std::string_view details) {
  Members members = raw_json::members_among(
      details, {"cases", "score", "score_content", "score_format", "hidden_provided", "summary"});
  Json shown = Json::object();
  std::size_t cases = 0;
  std::size_t text_bytes = 0;
  raw_json::for_each_item(members["cases"], [&](std::string_view text) {
    Members fields = raw_json::members_among(text, {"hidden", "visibility", "time_ms", "memory_kb", "status",
                                                    "case_id", "input", "expected_output", "actual_output"});
    const std::string_view mark = fields["hidden"];
    if (mark != "true" && mark != "false") throw raw_json::Malformed{"a case is not marked"};
    const std::string_view visibility = fields["visibility"];
    const bool hidden =
        mark == "true" || !(visibility.empty() || visibility == "null" || visibility == R"("visible")");
    if (++cases > max_stored_cases) return;
    text_bytes +=
        to_text(shown["cases"].emplace_back(shown_case(fields, hidden, text_bytes < max_stored_bytes)))
            .size();
  });
  if (cases == 0) return shown;
  if (cases > max_stored_cases) shown["cases_omitted"] = cases - max_stored_cases;
  copy_members(members, {"score", "score_content", "score_format", "hidden_provided", "summary"}, shown);
  return shown;
}

void shorten_members(Json& object, std::size_t max_bytes) {
  for (const auto& [key, value] : object.items()) {
    if (key == "cases" || value.is_number() || to_text(value).size() <= max_bytes) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : to_text(value);
    std::string_view kept = head(text, max_bytes);
    while (to_text(kept).size() > max_bytes + 2) kept = head(kept, kept.size() / 2);
    if (kept.size() < text.size()) value = std::string{kept} + "…";
  }
}

}  // namespace

Json redacted(std::string_view details) {
  try {
    return redact_or_throw(details);
  } catch (const raw_json::Malformed&) {
    return Json::object();
  }
}

void fit_details(Json& details, std::size_t max_bytes) {
  const auto fits = [&] { return to_text(details).size() <= max_bytes; };
  if (!details.contains("cases")) return;
  for (const std::size_t value_bytes : {1000U, 200U}) {
    if (fits()) return;
    shorten_members(details, value_bytes);
    for (Json& each : details["cases"]) shorten_members(each, value_bytes);
  }
  auto& cases = details["cases"].get_ref<Json::array_t&>();
  const std::size_t all = cases.size() + details.value("cases_omitted", std::size_t{});
  while (!cases.empty() && !fits()) {
    cases.resize(std::min(cases.size() * 7 / 8, max_bytes / 30));
    details["cases_omitted"] = all - cases.size();
  }
}

}  // namespace judged::functions
