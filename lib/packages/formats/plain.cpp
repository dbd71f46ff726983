// Folders of .in files with .ans or .out files.
#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/test_files.hpp"
#include "packages/labels.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// Whether a folder itself has inputs and answers.
bool has_test_pairs(const fs::path& folder) {
  const auto entries = entries_of(folder);
  const auto has = [&](const char* extension) {
    return std::ranges::count(entries, extension, extension_of) > 0;
  };
  return has(".in") && (has(".ans") || has(".out"));
}

bool is_plain_folder(const fs::path& path) {
  return has_test_pairs(path) ||
         std::ranges::any_of(
             Words{"data", "tests", "testdata", "testcases", "secret", "sample", "samples", "subtask1"},
             [&](const std::string& name) { return has_test_pairs(path / name); });
}

bool is_named_as_sample(const fs::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) {
    const std::string name = lower_case(part.native());
    return name.starts_with("sample") || name.starts_with("example");
  });
}

// Each NAME.in of a folder with its NAME.ans or NAME.out, in any case, in natural order.
void add_test_pairs(const Package& package, const fs::path& folder, Draft& draft) {
  auto entries = package.list(folder);
  std::ranges::stable_sort(entries, in_natural_order);
  std::map<std::string, fs::path> by_name;
  for (const fs::path& file : entries) by_name[lower_case(file.filename().native())] = file;
  for (const fs::path& file : entries) {
    if (extension_of(file) != ".in") continue;
    std::optional<fs::path> answer;
    for (const char* extension : {".ans", ".out"}) {
      const fs::path exact = fs::path{file}.replace_extension(extension);
      const auto found = by_name.find(lower_case(exact.filename().native()));
      if (!answer && found != by_name.end()) answer = package.has(exact) ? exact : found->second;
    }
    if (!answer) refuse_lone_input(package, file);
    auto& tests = is_named_as_sample(package.shown(file)) ? draft.samples : draft.tests;
    tests.push_back({package.file(file), package.file(*answer)});
  }
}

void add_plain_checker(const Package& package, const fs::path& file, Draft& draft) {
  if (read_file(package.file(file)).find("testlib.h") == std::string::npos) {
    unsupported(package.shown(file) + " in a plain folder, as only testlib.h tells how to call a checker",
                "Move it out, import the rest, and add it to problems.json with its convention.");
  }
  draft.entry["checker"] = add_program(package, file, "checker", "testlib", draft);
}

// Another judge's settings may give it subtasks or limits, and an answer may have lost its input.
bool may_bear_on_tests(const fs::path& file) {
  return looks_like_test_file(file) ||
         is_one_of(extension_of(file), ".yaml .yml .json .conf .cfg .ini .toml .xml");
}

void add_plain_folder(const Package& package, const fs::path& folder, Draft& draft,
                      std::vector<fs::path>& noteworthy) {
  if (folder == package.path || has_test_pairs(folder)) add_test_pairs(package, folder, draft);
  auto entries = package.list(folder);
  std::ranges::stable_sort(entries, in_natural_order);
  for (const fs::path& entry : entries) {
    const std::string name = lower_case(entry.stem().native());
    const bool is_source = extension_of(entry).starts_with(".c") || extension_of(entry) == ".py";
    if (fs::is_directory(entry)) {
      if (fs::is_symlink(entry)) {
        std::ranges::copy_if(entries_of(entry), std::back_inserter(noteworthy), looks_like_test_file);
      } else if (!package.has(entry / "problems.json")) {
        add_plain_folder(package, entry, draft, noteworthy);
      }
    } else if (may_bear_on_tests(entry)) {
      noteworthy.push_back(entry);
    } else if (is_source && is_one_of(name, "checker check chk spj")) {
      add_plain_checker(package, entry, draft);
    } else if (is_source && name == "interactor") {
      unsupported(package.shown(entry) + " in a plain folder",
                  "Describe the problem in a Hydro config.yaml.");
    } else if (is_source && is_one_of(name, "std sol solution")) {
      ExampleSolution& solution = draft.solutions.emplace_back(example_solution(package, entry, "accepted"));
      solution.expectations = {expecting({})};
    }
  }
}

void read_plain_folder(const Package& package, const DraftSink& take) {
  Draft draft{.id = package.name};
  std::vector<fs::path> noteworthy;
  add_plain_folder(package, package.path, draft, noteworthy);
  name_unused_files(package, noteworthy, draft);
  if (draft.tests.empty()) {
    draft.tests = draft.samples;
    draft.notes.emplace_back("Its only tests are its samples, which models can see.");
  }
  std::vector<fs::path> statements;
  for (const std::string& name : Words{"statement", "problem", lower_case(package.name), "readme"}) {
    for (const fs::path& file : package.list("")) {
      if (lower_case(file.stem().native()) == name && may_be_statement(file)) statements.push_back(file);
    }
  }
  set_statement(draft, statements.empty() ? StatementText{} : read_statement(package, statements[0]),
                samples_section(draft.samples));
  take(std::move(draft));
}

}  // namespace

Format plain_format() {
  return {
      .name = "plain tests", .recognises = is_plain_folder, .read = read_plain_folder, .last_resort = true};
}

}  // namespace judged::packages
