#pragma once

#include "base/json.hpp"
#include "mcp-frontend/revision.hpp"

// What a model is told of this server and its tools.
namespace judged::mcp {

enum class Presence { optional, always };

// One property of a schema. Each has one plain type, since several clients accept nothing richer.
struct Field {
  const char* name;
  const char* type;
  Presence presence;
  const char* description;
  const char* item_type{};     // of an array
  std::vector<Field> members;  // of an object, or of an array's objects
};

enum class Effect { reads, writes_idempotently, writes };

struct Tool {
  std::string name;
  const char* title;
  Effect effect;
  const char* description;
  std::vector<Field> input;
  std::vector<Field> output;
};

const std::vector<Tool>& tool_catalog();

// The catalog as the array of tools/list, without the fields that `revision` lacks.
Json list_tools(Revision revision);

// Unless judged's config gives others.
std::string default_instructions(std::string_view mode);

}  // namespace judged::mcp
