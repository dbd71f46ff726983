#pragma once

#include "base/json.hpp"
#include "mcp-frontend/revision.hpp"

namespace judged::mcp {

// The catalog as the array of tools/list, without the fields that `revision` lacks.
Json list_tools(Revision revision);

}  // namespace judged::mcp
