#pragma once

#include "packages/draft.hpp"
#include "packages/package.hpp"

// What comes with a statement: figures, attachments and a PDF.
namespace judged::packages {

struct PublicSources {
  std::vector<std::filesystem::path> figure_folders;  // from which the statement's links start
  std::vector<std::filesystem::path> pdfs;            // the first that exists is the statement
  std::vector<std::filesystem::path> attachments;     // files or folders
};

// Takes the files that the draft's statement links to and those of `sources`, and points the links at them.
// Notes name what is left out. The draft must have its tests, so that none of theirs is taken.
void add_public_files(Draft& draft, const Package& package, const PublicSources& sources);

// Markdown for a figure, which add_public_files() will look for.
std::string figure_link(std::string_view target, std::string_view caption = "");

}  // namespace judged::packages
