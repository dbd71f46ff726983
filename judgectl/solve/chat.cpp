#include "judgectl/solve/chat.hpp"

#include "base/fields.hpp"
#include "base/json_syntax.hpp"
#include "base/text.hpp"

namespace judged::ctl::chat {
namespace {

std::string text_in(const Fields& message) {
  if (!message.value("content").is_array()) return message.text("content").value_or("");
  std::string text;
  for (const Fields& part : message.sections("content")) text += part.text("text").value_or("");
  return text;
}

// Servers refuse a later request that repeats a call without an id, or with arguments that are not JSON.
Call decode_and_mend(Json& call, std::size_t position) {
  const Fields fields{call};
  const Fields function = fields.required_section("function");
  Call decoded{fields.text("id").value_or(""), function.required_text("name")};
  if (decoded.id.empty()) decoded.id = "call_" + std::to_string(position);
  const Json& given = function.value("arguments");
  std::string text = given.is_string() ? given.get<std::string>() : to_text(given);
  if (given.is_null() || trim(text).empty()) text = "{}";
  try {
    if (Json arguments = parse_json(text, max_request_values); arguments.is_object())
      decoded.arguments = std::move(arguments);
  } catch (const BadJson&) {
    decoded.arguments.reset();
  }
  call.update({{"id", decoded.id}, {"type", "function"}});
  call["function"]["arguments"] = decoded.arguments ? text : "{}";
  return decoded;
}

}  // namespace

Reply decode_completion(std::string_view body) {
  const Json completion = parse_json(body);
  const Fields fields{completion};
  if (fields.sections("choices").empty()) fields.reject("choices", "a list with one choice");
  Json choice = completion.at("choices").at(0);
  choice["usage"] = fields.value("usage");
  choice.erase("logprobs");
  return decode_choice(std::move(choice));
}

Reply decode_choice(Json choice) {
  const Fields fields{choice};
  const Fields message = fields.required_section("message");
  Reply reply{.text = text_in(message), .finish_reason = fields.text("finish_reason").value_or("")};
  // Some models must be shown their own reasoning again, so only empty members are left out.
  for (const auto& [key, value] : choice.at("message").items()) {
    if (!value.empty()) reply.message[key] = value;
  }
  reply.message["role"] = "assistant";
  const std::size_t calls = message.sections("tool_calls").size();
  for (std::size_t index = 0; index < calls; ++index)
    reply.calls.push_back(decode_and_mend(reply.message["tool_calls"][index], index));
  const auto tokens = [usage = fields.section("usage")](const char* key) {
    return usage.integer(key, 0, INT32_MAX);
  };
  if (const auto prompt = tokens("prompt_tokens"), completion = tokens("completion_tokens");
      prompt && completion)
    reply.usage = {static_cast<std::uint64_t>(*prompt), static_cast<std::uint64_t>(*completion)};
  reply.choice = std::move(choice);
  return reply;
}

std::string error_in(const std::string& body) {
  Json told = is_json(body) ? Json::parse(body) : Json(body);
  for (const char* key : {"error", "message"}) {
    if (told.contains(key)) told = Json(told[key]);
  }
  return told.is_string() ? told.get<std::string>() : body;
}

Json said_by(const char* role, const std::string& text) { return {{"role", role}, {"content", text}}; }

Json answer_to(const Call& call, const std::string& text) {
  return {{"role", "tool"}, {"tool_call_id", call.id}, {"content", text}};
}

Json offered(const std::vector<tools::Tool>& tools) {
  Json list = Json::array();
  for (const tools::Tool& tool : tools) {
    const Json function{
        {"name", tool.name}, {"description", tool.description}, {"parameters", input_schema(tool)}};
    list.push_back({{"type", "function"}, {"function", function}});
  }
  return list;
}

}  // namespace judged::ctl::chat
