// Folders of inputs and answers.
#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/test_files.hpp"
#include "packages/labels.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

bool is_input_folder(const fs::path& folder) {
  return is_one_of(lower_case(folder.filename().native()), "in input inputs");
}

// The names that a file's answer may have, in lower case, if its own is that of an input.
Words answer_names(const fs::path& file) {
  const std::string name = lower_case(file.filename().native());
  Words names;
  for (const std::string ending : {".in", ".in.txt"}) {
    if (!name.ends_with(ending)) continue;
    for (const char* other : {".ans", ".out"})
      names.push_back(name.substr(0, name.size() - ending.size()) + other + ending.substr(3));
  }
  for (const std::string ending : {"_in.txt", "-in.txt", "_in", "-in"}) {
    if (name.ends_with(ending))
      names.push_back(name.substr(0, name.size() - ending.size()) + replace_all(ending, "in", "out"));
  }
  if (!file.has_extension()) names.push_back(name + ".a");
  if (!is_one_of(extension_of(file), ".txt .in .dat") && file.has_extension()) return names;
  if (name.find("input") != std::string::npos) {
    for (const char* other : {"output", "answer", "expected"})
      names.push_back(replace_all(name, "input", other));
    if (name.ends_with(".in")) names.push_back(replace_all(names[1], "input", "output"));
  } else if (name.starts_with("in") && name.size() > 2 &&
             std::isalpha(static_cast<unsigned char>(name[2])) == 0) {
    for (const char* other : {"out", "ans"}) names.push_back(other + name.substr(2));
  }
  return names;
}

// The files of a folder, in natural order, each with its answer if it has one. Case does not matter.
std::vector<std::pair<fs::path, std::optional<fs::path>>> with_answers(const fs::path& folder) {
  std::map<std::string, fs::path> beside;
  std::map<std::string, fs::path> apart;  // in a folder of outputs
  auto files = entries_of(folder);
  std::ranges::stable_sort(files, in_natural_order);
  for (const fs::path& file : files) beside[lower_case(file.filename().native())] = file;
  for (const fs::path& other :
       is_input_folder(folder) ? entries_of(folder.parent_path()) : std::vector<fs::path>{}) {
    if (!is_one_of(lower_case(other.filename().native()), "out output outputs ans answer answers expected"))
      continue;
    for (const fs::path& file : entries_of(other)) apart[lower_case(file.filename().native())] = file;
  }
  std::vector<std::pair<fs::path, std::optional<fs::path>>> pairs;
  for (const fs::path& file : files) {
    if (fs::is_directory(file)) continue;
    std::optional<fs::path>& answer = pairs.emplace_back(file, std::nullopt).second;
    for (const std::string& name : answer_names(file)) {
      const fs::path exact = fs::path{file}.replace_extension(fs::path{name}.extension());
      if (!answer && beside.contains(name))
        answer = lower_case(exact.filename().native()) == name && fs::exists(exact) ? exact : beside[name];
      if (!answer && apart.contains(name)) answer = apart[name];
    }
    if (const auto same = apart.find(lower_case(file.filename().native())); !answer && same != apart.end())
      answer = same->second;
  }
  return pairs;
}

bool has_test_pairs(const fs::path& folder) {
  const auto files = with_answers(folder);
  const auto has = [&](const char* extension) {
    return std::ranges::any_of(files,
                               [&](const auto& pair) { return extension_of(pair.first) == extension; });
  };
  return (has(".in") && (has(".ans") || has(".out"))) ||
         std::ranges::any_of(files, [](const auto& pair) { return pair.second.has_value(); });
}

bool is_plain_folder(const fs::path& path) {
  return has_test_pairs(path) || std::ranges::any_of(entries_of(path), [](const fs::path& entry) {
           return is_name_of_test_folder(entry.filename()) && has_test_pairs(entry);
         });
}

// Without the number that only orders it, as in 1.circle.
std::string plain_id(const std::string& name) {
  const std::size_t digits = name.find_first_not_of("0123456789");
  if (digits == 0 || digits == std::string::npos) return name;
  for (const std::string_view mark : {".", ")", "、"}) {
    if (name.compare(digits, mark.size(), mark) != 0) continue;
    const std::string_view rest = trim(std::string_view{name}.substr(digits + mark.size()));
    if (!rest.empty() && std::isdigit(static_cast<unsigned char>(rest[0])) == 0) return std::string{rest};
  }
  return name;
}

bool is_named_as_sample(const fs::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) {
    const std::string name = lower_case(part.native());
    return name.starts_with("sample") || name.starts_with("example");
  });
}

void add_test_pairs(const Package& package, const fs::path& folder, Draft& draft) {
  package.list(folder);  // which refuses one outside the package
  for (const auto& [file, answer] : with_answers(folder)) {
    if (!answer && extension_of(file) == ".in") refuse_lone_input(package, file);
    if (!answer) continue;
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
      } else if (!package.has(entry / "problems.json") && package.shown(entry) != "attachments") {
        add_plain_folder(package, entry, draft, noteworthy);
      }
    } else if (may_bear_on_tests(entry)) {
      noteworthy.push_back(entry);
    } else if (is_source && is_one_of(name, "checker check chk spj")) {
      add_plain_checker(package, entry, draft);
    } else if (is_source && name == "interactor") {
      unsupported(package.shown(entry) + " in a plain folder",
                  "Describe the problem in a Hydro config.yaml.");
    } else if (is_source && is_one_of(name, "validator validate val")) {
      draft.validators.push_back({package_program(package, entry), {0, 42}});
    } else if (is_source && is_one_of(name, "std sol solution")) {
      ExampleSolution& solution = draft.solutions.emplace_back(example_solution(package, entry, "accepted"));
      solution.expectations = {expecting({})};
    }
  }
}

void read_plain_folder(const Package& package, const DraftSink& take) {
  Draft draft{.id = plain_id(package.name)};
  std::vector<fs::path> noteworthy;
  add_plain_folder(package, package.path, draft, noteworthy);
  name_unused_files(package, noteworthy, draft);
  if (draft.tests.empty()) {
    draft.tests = draft.samples;
    draft.notes.emplace_back("Its only tests are its samples, which models can see.");
  }
  std::vector<fs::path> statements;
  PublicSources sources{.figure_folders = {""}, .attachments = package.list("attachments")};
  for (const std::string& name :
       Words{"statement", "problem", lower_case(draft.id), lower_case(package.name), "readme"}) {
    for (const fs::path& file : package.list("")) {
      if (lower_case(file.stem().native()) == name && may_be_statement(file)) statements.push_back(file);
      if (lower_case(file.filename().native()) == name + ".pdf") sources.pdfs.push_back(file);
    }
  }
  set_statement(draft, statements.empty() ? StatementText{} : read_statement(draft, package, statements[0]),
                samples_section(draft.samples));
  add_public_files(draft, package, sources);
  take(std::move(draft));
}

}  // namespace

Format plain_format() {
  return {
      .name = "plain tests", .recognises = is_plain_folder, .read = read_plain_folder, .last_resort = true};
}

}  // namespace judged::packages
