#pragma once

#include "packages/draft.hpp"
#include "packages/package.hpp"

namespace judged::packages {

[[noreturn]] void refuse_lone_input(const Package& package, const std::filesystem::path& input);

// Whether some judge would take it for an input or an answer, by its name.
bool looks_like_test_file(const std::filesystem::path& file);

// Such as "tests" or "INPUT", which says nothing of the problem.
bool is_name_of_test_folder(const std::string& name);

// Those in a folder and beneath it. Links to folders are followed one level deep.
std::vector<std::filesystem::path> test_like_files(const std::filesystem::path& folder);

// Adds a note if some of these files belong to none of the draft's tests and samples.
void name_unused_files(const Package& package, const std::vector<std::filesystem::path>& files, Draft& draft);

}  // namespace judged::packages
