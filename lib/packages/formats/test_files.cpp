#include "packages/formats/test_files.hpp"

#include "base/text.hpp"

namespace judged::packages {

namespace fs = std::filesystem;

void refuse_lone_input(const Package& package, const fs::path& input) {
  bad_package(package.shown(input) + " has no .ans or .out file. Restore it, or remove the input.");
}

bool looks_like_test_file(const fs::path& file) {
  std::string name = lower_case(file.filename().native());
  if (name.ends_with(".txt")) {
    if (name.starts_with("input") || name.starts_with("output")) return true;
    name.resize(name.size() - 4);
  }
  name.erase(name.find_last_not_of("0123456789") + 1);
  return name.ends_with(".in") || name.ends_with(".ou") || name.ends_with(".out") || name.ends_with(".ans");
}

bool is_name_of_test_folder(const std::string& name) {
  return is_one_of(lower_case(name),
                   "data test tests testdata test_data testcases test_cases cases secret sample samples "
                   "subtask1 in input inputs");
}

std::vector<fs::path> test_like_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& entry : entries_of(folder)) {
    if (!fs::is_directory(entry)) {
      if (looks_like_test_file(entry)) files.push_back(entry);
    } else if (fs::is_symlink(entry)) {
      std::ranges::copy_if(entries_of(entry), std::back_inserter(files), looks_like_test_file);
    } else {
      std::ranges::copy(test_like_files(entry), std::back_inserter(files));
    }
  }
  std::ranges::stable_sort(files, in_natural_order);
  return files;
}

void name_unused_files(const Package& package, const std::vector<fs::path>& files, Draft& draft) {
  std::set<fs::path> used;
  const auto use = [&](const Content& content) {
    if (const auto* file = std::get_if<fs::path>(&content)) used.insert(*file);
  };
  for (const auto* tests : {&draft.tests, &draft.samples}) {
    for (const TestFiles& test : *tests) {
      use(test.input);
      use(test.answer);
    }
  }
  for (const auto& [name, content] : draft.files) use(content);
  Words unused;
  for (const fs::path& file : files) {
    std::error_code ignored;
    if (!used.contains(fs::canonical(file, ignored))) unused.push_back(package.shown(file));
  }
  if (!unused.empty()) draft.notes.push_back("No test uses " + some_of(unused) + ".");
}

}  // namespace judged::packages
