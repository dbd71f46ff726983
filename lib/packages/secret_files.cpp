#include "packages/secret_files.hpp"

#include "packages/staging.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

bool is_in_hidden_folder(const Package& package, const fs::path& file) {
  const fs::path root = fs::canonical(package.path);
  if (!is_within(file, root)) return true;
  const Words folders = split(lower_case(file.parent_path().lexically_relative(root).native()), "/");
  if (is_one_of(folders.at(0),
                "statement statements statement-sections problem_statement attachments additional_file att"))
    return std::ranges::count(folders, "secret") > 0;
  if (std::ranges::count(folders, "secret") == 0 && is_one_of(folders.back(), "sample samples")) return false;
  return std::ranges::any_of(folders, [](const std::string& name) {
    return is_one_of(name,
                     "data secret tests testdata testcases input output submissions solution solutions sol "
                     "generators gen checker") ||
           name.starts_with("subtask") || name.find("validator") != std::string::npos;
  });
}

}  // namespace

SecretFiles::SecretFiles(const Draft& draft, const Package& package) : package_{package} {
  for (const TestFiles& test : draft.tests) {
    if (std::ranges::count(draft.samples, test.input, &TestFiles::input) > 0) continue;
    for (const Content* content : {&test.input, &test.answer}) {
      if (const auto* file = std::get_if<fs::path>(content))
        test_stems_.insert(fs::path{*file}.replace_extension());
    }
  }
  for (const auto& [name, content] : draft.files) {
    const auto* file = std::get_if<fs::path>(&content);
    if (file != nullptr && name.find("/public/") == std::string::npos) programs_.insert(*file);
  }
  for (const ExampleSolution& solution : draft.solutions) programs_.insert(solution.path);
}

bool SecretFiles::may_hold(const fs::path& file) const {
  return is_in_hidden_folder(package_, file) || programs_.contains(file) ||
         test_stems_.contains(fs::path{file}.replace_extension());
}

}  // namespace judged::packages
