#pragma once

#include "base/json.hpp"

// What a model is told of this server and its tools.
namespace judged::tools {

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
  std::string description;
  std::vector<Field> input;
  std::vector<Field> output;
};

// What the words must be true of.
struct Situation {
  std::string mode;
  bool has_workspace{};

  bool is_one_shot() const;
};

std::vector<Tool> catalog(const Situation& situation);
bool is_tool(std::string_view name);

Json object_schema(const std::vector<Field>& fields);
Json input_schema(const Tool& tool);

// Unless judged's config gives others.
std::string default_instructions(const Situation& situation);

}  // namespace judged::tools
