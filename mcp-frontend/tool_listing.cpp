#include "mcp-frontend/tool_listing.hpp"

namespace judged::mcp {
namespace {

using tools::Effect;

Json describe(const tools::Tool& tool, Revision revision) {
  Json entry{{"name", tool.name}, {"description", tool.description}, {"inputSchema", input_schema(tool)}};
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

Json list_tools(const tools::Situation& situation, Revision revision) {
  Json listed = Json::array();
  for (const tools::Tool& tool : tools::catalog(situation)) listed.push_back(describe(tool, revision));
  return listed;
}

}  // namespace judged::mcp
