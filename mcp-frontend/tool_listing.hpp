#pragma once

#include "mcp-frontend/revision.hpp"
#include "tools/catalog.hpp"

namespace judged::mcp {

// The catalog as the array of tools/list, without the fields that `revision` lacks.
Json list_tools(const tools::Situation& situation, Revision revision);

}  // namespace judged::mcp
