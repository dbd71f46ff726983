#pragma once

#include <optional>

#include "base/text.hpp"

// Code in Markdown, as chat models write it.
namespace judged {

struct FencedBlock {
  std::string language;  // its tag in lower case, with python3 for py and so on; empty if it has none
  std::string code;
};

// A block that is never closed ends with the text.
std::vector<FencedBlock> fenced_blocks(std::string_view text);

// With more backticks than the text has in a row.
std::string in_fence(std::string_view text, std::string_view tag = "");

// Whether the text starts or ends with the fence of a block, as no program does.
bool is_wrapped_in_fence(std::string_view text);

// What follows a model's thinking. Empty if that never ended.
std::string_view answer_in(std::string_view reply);

// The last block in that language, or else the last that names none. Blocks that hold `wanted` come first, as
// a reply often ends with an example of use.
std::optional<std::string> code_among(const std::vector<FencedBlock>& blocks, std::string_view language,
                                      std::string_view wanted = "");

// The id of the runtime that this name or tag usually means.
std::string usual_language_id(std::string_view name);

}  // namespace judged
