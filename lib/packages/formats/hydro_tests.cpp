#include "packages/formats/hydro_tests.hpp"

#include <algorithm>

#include "packages/formats/settings.hpp"
#include "packages/formats/test_files.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view decimal_digits = "0123456789";

// What a file's name says, if it is taken for an input's.
struct InputName {
  Words answers;  // the names that its answer may have, the likeliest first
  std::optional<double> number;
  std::optional<double> subtask;
  bool surely_input = true;  // 1.txt may be anything
};

// Removes them from `text`.
std::optional<double> take_last_digits(std::string& text) {
  const std::size_t start = text.find_last_not_of(decimal_digits) + 1;
  const auto number = parse_decimal(text.substr(start));
  text.erase(start);
  return number;
}

std::optional<InputName> as_input_name(const std::string& name) {
  InputName input;
  const auto may_be = [&](const std::string& answer) {
    for (const std::string& each : {answer, replace_all(answer, "input", "output")}) {
      if (each != name) input.answers.push_back(each);
    }
  };
  std::string stem = name;
  if ((input.number = take_last_digits(stem))) {
    if (!stem.ends_with(".in")) return std::nullopt;
    for (const char* extension : {".ou", ".out"})
      may_be(stem.substr(0, stem.size() - 3) + extension + name.substr(stem.size()));
    return input;
  }
  if (name.ends_with(".txt")) stem.resize(stem.size() - 4);
  if (stem.ends_with(".in")) {
    stem.resize(stem.size() - 3);
  } else if (name.ends_with(".txt")) {
    input.surely_input = stem.find("input") != std::string::npos;
  } else {
    return std::nullopt;
  }
  for (const char* extension : {".out", ".out.txt", ".ans", ".ans.txt"}) may_be(stem + extension);
  if (stem.find("input") != std::string::npos) may_be(replace_all(stem, "input", "output") + ".txt");
  if ((input.number = take_last_digits(stem))) {
    if (stem.ends_with('-') || stem.ends_with('_')) {
      stem.pop_back();
      input.subtask = take_last_digits(stem);
    }
  } else if (const std::size_t end = stem.find_first_not_of(decimal_digits);
             end != std::string::npos && (stem[end] == '-' || stem[end] == '_')) {
    input.number = parse_decimal(stem.substr(0, end));
  }
  return input.number || input.surely_input ? std::optional{input} : std::nullopt;
}

// The files of a folder of test data, with those in its folders `input` and `output`.
std::vector<fs::path> hydro_data_files(const Package& package, const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& entry : package.list(folder)) {
    const std::string name = lower_case(entry.filename().native());
    if (!fs::is_directory(entry)) {
      files.push_back(entry);
    } else if (name == "input" || name == "output") {
      std::ranges::copy(package.list(entry), std::back_inserter(files));
    }
  }
  std::ranges::stable_sort(files, in_natural_order);
  return files;
}

}  // namespace

std::vector<HydroTest> hydro_tests_by_name(const Package& package, const fs::path& folder,
                                           bool need_answers) {
  const auto files = hydro_data_files(package, folder);
  std::multimap<std::string, fs::path> by_name;
  for (const fs::path& file : files) by_name.emplace(lower_case(file.filename().native()), file);
  std::vector<HydroTest> numbered;
  std::vector<HydroTest> others;
  std::optional<fs::path> other_without_answer;
  for (const fs::path& file : files) {
    const auto input = as_input_name(lower_case(file.filename().native()));
    if (!input) continue;
    const auto answer =
        std::ranges::find_if(input->answers, [&](const std::string& name) { return by_name.contains(name); });
    HydroTest test{{}, input->subtask, input->number.value_or(0)};
    if (answer != input->answers.end()) {
      if (by_name.count(*answer) > 1)
        bad_package("Several files are named like " + *answer + ". List the tests in config.yaml.");
      test.files.answer = package.file(by_name.find(*answer)->second);
    } else if (!input->surely_input) {
      continue;
    } else if (need_answers) {
      if (input->number) refuse_lone_input(package, file);
      other_without_answer = file;
      continue;
    }
    test.files.input = package.file(file);
    (input->number ? numbered : others).push_back(std::move(test));
  }
  if (numbered.empty() && other_without_answer) refuse_lone_input(package, *other_without_answer);
  // Hydro passes over a name without a number, which would change what the others are worth.
  std::ranges::stable_sort(numbered, {}, &HydroTest::number);
  return numbered.empty() ? others : numbered;
}

}  // namespace judged::packages
