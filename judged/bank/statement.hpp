#pragma once

#include "judged/bank/problem.hpp"
#include "judged/config/config.hpp"
#include "judged/languages/language.hpp"

namespace judged {

std::string statement_file_name(const Config& config);

enum class SamplesAre { in_files, in_the_text };

// The statement as a model reads it: the judge's conventions, then the owner's text.
std::string full_statement(const Problem& problem, const Languages& languages, const Config& config,
                           SamplesAre samples);

}  // namespace judged
