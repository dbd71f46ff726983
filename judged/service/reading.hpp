#pragma once

#include "judged/bank/problem.hpp"
#include "judged/config/config.hpp"

// What a model is given to read of a problem. None of it is hidden.
namespace judged {

// Those of a workspace, with the statement first. Throws a Refusal if there is no statement.
std::vector<File> public_files(const Problem& problem, const Languages& languages, const Config& config);

// The same as one text in Markdown, for a model without file tools.
std::string public_text(const Problem& problem, const Languages& languages, const Config& config);

}  // namespace judged
