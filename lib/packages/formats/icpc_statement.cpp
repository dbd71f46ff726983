// The statement of an ICPC/Kattis package, with its samples.
#include "base/text.hpp"
#include "packages/formats/icpc.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// In English if there is one.
std::optional<fs::path> icpc_statement_file(const Package& package) {
  std::vector<fs::path> english;
  std::vector<fs::path> others;
  for (const fs::path folder : {"statement", "problem_statement", "."}) {
    for (const fs::path& file : package.list(folder)) {
      const std::string name = lower_case(file.stem().native());
      if (!may_be_statement(file)) continue;
      if (name == "problem" || name.starts_with("problem.en")) english.push_back(file);
      if (name.starts_with("problem.")) others.push_back(file);
    }
  }
  return package.first_of(english.empty() ? others : english);
}

std::string icpc_samples_section(const Package& package, bool interactive) {
  std::vector<TestFiles> samples;
  std::string dialogues;
  int count = 0;
  for (const fs::path& file : package.list("data/sample")) {
    const auto beside = [&](const char* extension) { return fs::path{file}.replace_extension(extension); };
    if (file.extension() == ".interaction") {
      dialogues +=
          "## Sample Interaction " + std::to_string(++count) +
          "\n\nThe program reads the lines marked `<` and writes those marked `>`, without the marks." +
          fenced(package.text(file));
    } else if (extension_of(file) == ".in" && !package.has(beside(".interaction"))) {
      // An interactive problem's input is the validator's, which the program never reads.
      const auto input =
          package.first_of({beside(".in.statement"), interactive ? beside(".in.statement") : file});
      const auto answer =
          package.first_of({beside(".ans.statement"), beside(".out"), beside(".ans"), beside(".ANS")});
      if (input && answer) samples.push_back({package.file(*input), package.file(*answer)});
    }
  }
  return samples_section(samples) + dialogues;
}

}  // namespace

void set_icpc_statement(Draft& draft, const Package& package, const Package& data) {
  const auto file = icpc_statement_file(package);
  StatementText text = file ? read_statement(draft, package, *file) : StatementText{};
  for (const char* marker : {"{{nextsample}}", "{{remainingsamples}}"})
    text.markdown = replace_all(text.markdown, marker, "");
  set_statement(draft, text, icpc_samples_section(data, draft.entry.contains("interactor")));
  PublicSources sources{.attachments = package.list("attachments")};
  if (file) sources.figure_folders = {file->parent_path()};
  for (const fs::path folder : {"statement", "problem_statement", ""}) {
    for (const char* name : {"problem.en.pdf", "problem.pdf", "statement.pdf"})
      sources.pdfs.push_back(folder / name);
    for (const fs::path& other : package.list(folder)) {
      // With a language's code, and so not problem.solution.pdf.
      const Words parts = split(lower_case(other.filename().native()), ".-");
      if (parts.size() > 2 && parts[0] == "problem" && parts[1].size() == 2 && parts.back() == "pdf" &&
          parts[parts.size() - 2].size() == 2)
        sources.pdfs.push_back(other);
    }
  }
  add_public_files(draft, package, sources);
}

}  // namespace judged::packages
