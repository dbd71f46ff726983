#pragma once

#include "base/json.hpp"
#include "judged/bank/problem.hpp"
#include "judged/config/config.hpp"

// What a model is given to read of a problem. None of it is hidden.
namespace judged {

// Those of a workspace, with the statement first. Throws a Refusal if there is no statement.
std::vector<File> public_files(const Problem& problem, const Languages& languages, const Config& config);

// The same as one text in Markdown, for a model without file tools.
std::string public_text(const Problem& problem, const Languages& languages, const Config& config);

// Lists under `figures` those that a model can be shown as images, and gives their bytes in that order.
std::string add_figures(Json& reply, const Problem& problem);

}  // namespace judged
