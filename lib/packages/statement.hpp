#pragma once

#include <functional>

#include "packages/draft.hpp"
#include "packages/package.hpp"

namespace judged::packages {

struct StatementText {
  std::string title;  // "" if the source has none
  std::string markdown;
  Words left_out;  // files that it includes and that were not to be had
};

// Gives the text of a file that a statement includes, or nothing.
using IncludedText = std::function<std::optional<std::string>(const std::string& name)>;

// Both keep mathematics as it is, between dollar signs.
StatementText latex_to_markdown(std::string_view latex, const IncludedText& included = {});
std::string html_to_markdown(std::string_view html);

// A fenced block that shows `text` as it is, between empty lines.
std::string fenced(std::string_view text, std::string_view language = "");
// A table whose first row is its header.
std::string markdown_table(const std::vector<Words>& rows);
// Without spaces at line ends or repeated empty lines, except in fenced blocks.
std::string tidied(std::string_view markdown);

// Both go by the extension. What is neither LaTeX nor HTML is read as Markdown.
bool may_be_statement(const std::filesystem::path& file);
StatementText read_statement(const Draft& draft, const Package& package, const std::filesystem::path& file);

// The statement's section for these samples. Long ones are cut.
std::string samples_section(const std::vector<TestFiles>& samples);

// Sets the draft's name, unless it has one, and its statement: a title, `text` and `samples`.
void set_statement(Draft& draft, const StatementText& text, const std::string& samples);

}  // namespace judged::packages
