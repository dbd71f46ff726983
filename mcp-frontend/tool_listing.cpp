#include "mcp-frontend/tool_catalog.hpp"

namespace judged::mcp {
namespace {

Json object_schema(const std::vector<Field>& fields);

Json type_schema(std::string_view type, const Field& field) {
  if (type == "object") return object_schema(field.members);
  Json schema{{"type", type}};
  if (type == "array") schema["items"] = type_schema(field.item_type, field);
  return schema;
}

// Open to further properties, so that a newer daemon may add to its replies.
Json object_schema(const std::vector<Field>& fields) {
  Json schema{{"type", "object"}, {"properties", Json::object()}};
  for (const Field& field : fields) {
    Json& property = schema["properties"][field.name] = type_schema(field.type, field);
    property["description"] = field.description;
    if (field.presence == Presence::always) schema["required"].push_back(field.name);
  }
  return schema;
}

Json describe(const Tool& tool, Revision revision) {
  Json entry{
      {"name", tool.name}, {"description", tool.description}, {"inputSchema", object_schema(tool.input)}};
  entry["inputSchema"]["additionalProperties"] = false;
  if (has_annotations(revision)) {
    entry["annotations"] = {{"readOnlyHint", tool.effect == Effect::reads},
                            {"destructiveHint", false},
                            {"idempotentHint", tool.effect != Effect::writes},
                            {"openWorldHint", false}};
  }
  if (has_titles(revision)) entry["title"] = tool.title;
  if (has_structured_output(revision)) entry["outputSchema"] = object_schema(tool.output);
  return entry;
}

}  // namespace

Json list_tools(Revision revision) {
  Json tools = Json::array();
  for (const Tool& tool : tool_catalog()) tools.push_back(describe(tool, revision));
  return tools;
}

}  // namespace judged::mcp
