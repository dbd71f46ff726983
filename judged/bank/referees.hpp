#pragma once

#include "judged/bank/problem.hpp"

namespace judged {

// Reads `source`, `args`, `compiler_options` and the limits, and lists the source's folder.
AuthorProgram read_author_program(Fields& fields, const Languages& languages,
                                  const std::filesystem::path& data_dir);

// Sets the problem's custom checker and its interactor, if it has them.
void read_referees(Fields& fields, const Languages& languages, Problem& problem);

Referee referee_of(const GivenChecker& checker, const Languages& languages);

}  // namespace judged
