#include "packages/statement.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/fences.hpp"
#include "base/file.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "packages/encoding.hpp"
#include "packages/secret_files.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

std::string shown_sample(const Content& content) {
  constexpr std::size_t max_bytes = 2000;
  std::string text;
  const auto* path = std::get_if<fs::path>(&content);
  if (auto converted = path == nullptr ? std::nullopt : converted_test(*path)) {
    text = std::move(*converted);
  } else if (path != nullptr) {
    text.resize(2 * max_bytes + 4);
    text.resize(read_some(open_file(*path).get(), text));
  } else {
    text = std::get<std::string>(content);
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  text = printable_lines(text);
  if (text.size() <= max_bytes) return fenced(text);
  return fenced(head(text, max_bytes)) + "(Cut short here; the sample's file has all of it.)\n\n";
}

}  // namespace

std::string fenced(std::string_view text, std::string_view language) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  return "\n\n" + in_fence(std::string{text} + "\n", language) + "\n";
}

std::string markdown_table(const std::vector<Words>& rows) {
  std::size_t width = 0;
  for (const Words& row : rows) width = std::max(width, row.size());
  std::string table = "\n\n";
  for (const Words& row : rows) {
    for (const std::string& cell : row) table += "| " + replace_all(join(split(cell), " "), "|", "\\|") + " ";
    table += "|\n";
    if (&row != &rows.front()) continue;
    for (std::size_t column = row.size(); column < width; ++column) table.insert(table.size() - 1, " |");
    table += "|" + join(Words(width, "---|"), "") + "\n";
  }
  return table + "\n";
}

std::string tidied(std::string_view markdown) {
  std::istringstream lines{std::string{markdown}};
  std::string text;
  std::string fence;
  for (std::string line; std::getline(lines, line);) {
    if (fence.empty()) {
      line.erase(line.find_last_not_of(" \t") + 1);
      if (line.empty() && (text.empty() || text.ends_with("\n\n"))) continue;
      if (line.starts_with("```")) fence = line.substr(0, line.find_first_not_of('`'));
    } else if (trim(line) == fence) {
      fence.clear();
    }
    text += line + "\n";
  }
  return std::string{trim(text)};
}

bool may_be_statement(const fs::path& file) { return is_one_of(extension_of(file), ".md .tex .html .txt"); }

StatementText read_statement(const Draft& draft, const Package& package, const fs::path& file) {
  const std::string text = package.text(file);
  const std::string extension = extension_of(file);
  if (extension == ".html" || extension == ".htm") return {"", html_to_markdown(text)};
  if (extension != ".tex") return {"", text};
  const SecretFiles secrets{draft, package};
  return latex_to_markdown(text, [&](const std::string& name) -> std::optional<std::string> {
    const fs::path beside = file.parent_path() / name;
    const auto found = package.first_of({beside.string() + ".tex", beside});
    if (!found || secrets.may_hold(package.file(*found))) return std::nullopt;
    return package.text(*found);
  });
}

std::string samples_section(const std::vector<TestFiles>& samples) {
  std::string section;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    section += fmt::format("## Sample Input {0}{1}## Sample Output {0}{2}", index + 1,
                           shown_sample(samples[index].input), shown_sample(samples[index].answer));
  }
  return section;
}

void set_statement(Draft& draft, const StatementText& text, const std::string& samples) {
  if (!draft.entry.contains("name")) draft.entry["name"] = text.title.empty() ? draft.id : text.title;
  const std::string title = text.title.empty() ? draft.entry.at("name").get<std::string>() : text.title;
  if (trim(text.markdown).empty())
    draft.notes.emplace_back(
        "It has no statement in LaTeX, HTML or Markdown. Write one in the bank's statement folder.");
  // Both the HTML parser and to_text() put this in the place of other bytes.
  if (to_text(text.markdown).find("\uFFFD") != std::string::npos)
    draft.notes.emplace_back("Its statement is not UTF-8, so some letters are lost. Save it as UTF-8.");
  for (const std::string& name : text.left_out)
    draft.notes.push_back("Its statement includes " + name + ", which is missing or may be secret.");
  const std::string whole = "# " + title + "\n\n" + text.markdown + "\n\n" + samples;
  const bool has_title = trim(text.markdown).starts_with("# " + title + "\n");
  draft.statement = printable_lines(tidied(has_title ? whole.substr(title.size() + 2) : whole)) + "\n";
}

}  // namespace judged::packages
