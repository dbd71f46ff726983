#include "tools/catalog.hpp"

namespace judged::tools {
namespace {

Json type_schema(std::string_view type, const Field& field) {
  if (type == "object") return object_schema(field.members);
  Json schema{{"type", type}};
  if (type == "array") schema["items"] = type_schema(field.item_type, field);
  return schema;
}

}  // namespace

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

Json input_schema(const Tool& tool) {
  Json schema = object_schema(tool.input);
  schema["additionalProperties"] = false;
  return schema;
}

}  // namespace judged::tools
