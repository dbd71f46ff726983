#pragma once

#include "base/text.hpp"

// How SandboxFusion reads a model's completion, and a program's output.
namespace judged::gateway::sandbox_fusion {

// `tags` are the language's names in a Markdown fence, in lower case.
std::string code_in(std::string_view completion, const Words& tags);

bool output_passes(std::string_view output, std::string_view answer);

}  // namespace judged::gateway::sandbox_fusion
