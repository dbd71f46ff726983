#include "packages/formats/icpc_recipe.hpp"

#include <fmt/core.h>

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_tests_of_a_recipe = 50'000;

bool describes_folder(const Fields& parent, const std::string& key) {
  if (!parent.has_section(key)) return false;
  const Fields entry = parent.section(key);
  return std::ranges::none_of(entry.all_keys(), [](const std::string& inner) {
    return is_one_of(inner, "generate copy in in.statement interaction");
  });
}

// Nothing if the entry is a single test.
std::vector<std::int64_t> counts_of(const Fields& entry) {
  const Json& stated = entry.value("count");
  std::vector<std::int64_t> counts;
  if (stated.is_null()) return counts;
  const Words words = entry.words("count", ".= ").value();
  for (const std::string& word : words) {
    const auto number = parse_decimal(word);
    if (!number || std::abs(*number) > 1e15)
      entry.reject("count", "a whole number, a list of them, or a range such as 1..=3");
    counts.push_back(static_cast<std::int64_t>(*number));
  }
  if (counts.empty()) entry.reject("count", "a whole number");
  if (stated.is_array()) return counts;
  const std::int64_t first = counts.size() == 1 ? 1 : counts.front();
  const std::int64_t last = counts.back();
  if (last < first || last - first >= 1000) entry.reject("count", "from 1 to 1000 tests");
  counts.clear();
  for (std::int64_t count = first; count <= last; ++count) counts.push_back(count);
  return counts;
}

class RecipeReader {
 public:
  RecipeReader(const Fields& root, const Substitution& with_constants) : with_constants_{with_constants} {
    const Fields generators = root.section("generators");
    for (const std::string& name : generators.all_keys())
      recipe_.generators[name] = generators.texts(name).value_or(Words{});
    root.ignore("version parallel gitignore_generated");
    // Numbers are as wide as the last one, which a first reading finds.
    read_folder(root, "", {});
    width_ = std::to_string(std::exchange(numbered_, 0)).size();
    recipe_ = {recipe_.generators};
    by_key_.clear();
    read_folder(root, "", {});
  }

  DataRecipe take() { return std::move(recipe_); }

 private:
  // What a folder hands down.
  struct Usual {
    std::string solution;
    std::string salt;
    std::int64_t tries{1};
  };

  static Usual usual_in(const Fields& entry, const Usual& above) {
    entry.ignore("visualizer type match");
    return {entry.text("solution").value_or(above.solution), entry.text("random_salt").value_or(above.salt),
            entry.integer("retries", 1, 1000).value_or(above.tries)};
  }

  static std::string numbered_name(std::size_t number, std::size_t width, const std::string& key) {
    return fmt::format("{:0{}}{}{}", number, width, key.empty() ? "" : "-", key);
  }

  // Gives the names of the tests in it.
  Words read_folder(const Fields& entry, const fs::path& folder, const Usual& above) {
    const Usual usual = usual_in(entry, above);
    for (const char* file : {"test_group.yaml", "testdata.yaml"}) {
      if (entry.has(file)) recipe_.settings[folder / file] = with_constants_(to_text(entry.value(file)));
    }
    Words tests = read_includes(entry, folder);
    const bool is_numbered = !entry.has_section("data");
    const std::vector<Fields> items = entry.sections("data");
    const auto folders = std::ranges::count_if(items, [](const Fields& item) {
      return std::ranges::any_of(item.all_keys(), std::bind_front(describes_folder, item));
    });
    std::size_t folder_number = 0;
    for (const Fields& item : items) {
      for (const std::string& key : item.all_keys()) {
        if (key.find('/') != std::string::npos || key.starts_with('.') || (key.empty() && !is_numbered))
          bad_package("generators.yaml has a test or group named " + in_quotes(key) +
                      ". Give it a plain name.");
        if (folder.empty() && !is_one_of(key, "sample secret")) {
          item.ignore(key);  // the others are for trying the validators
          continue;
        }
        const Words inner =
            describes_folder(item, key)
                ? read_folder(item.section(key),
                              folder / (is_numbered ? numbered_name(++folder_number,
                                                                    std::to_string(folders).size(), key)
                                                    : key),
                              usual)
                : read_tests(item, key, folder, is_numbered, usual);
        by_key_[key] = inner;
        tests.insert(tests.end(), inner.begin(), inner.end());
      }
    }
    return tests;
  }

  Words read_includes(const Fields& entry, const fs::path& folder) {
    Words tests;
    for (const std::string& key : entry.texts("include").value_or(Words{})) {
      if (!by_key_.contains(key))
        bad_package("generators.yaml includes " + in_quotes(key) +
                    ", which is no earlier test or group. Correct it.");
      for (const std::string& name : by_key_.at(key)) {
        if (recipe_.included.emplace(folder / fs::path{name}.filename(), name).second) tests.push_back(name);
        check_size();
      }
    }
    return tests;
  }

  Words read_tests(const Fields& item, const std::string& key, const fs::path& folder, bool is_numbered,
                   const Usual& above) {
    const Fields entry = item.has_section(key) ? item.section(key) : Fields{};
    const Usual usual = usual_in(entry, above);
    TestRecipe test{
        .tries = usual.tries, .solution = usual.solution, .copied = entry.text("copy").value_or("")};
    std::string command{trim(
        with_constants_((item.has_section(key) ? entry.text("generate") : item.text(key)).value_or("")))};
    if (command.ends_with(".in") && split(command).size() == 1) test.copied = std::exchange(command, "");
    if (test.copied.ends_with(".in")) test.copied.resize(test.copied.size() - 3);
    read_given_files(entry, test);
    const std::vector<std::int64_t> counts = counts_of(entry);
    Words names;
    for (const std::int64_t count : counts.empty() ? std::vector<std::int64_t>{1} : counts) {
      test.name = folder / (is_numbered ? numbered_name(++numbered_, width_, key) : key);
      if (!counts.empty()) test.name += fmt::format("-{:0{}}", count, std::to_string(counts.back()).size());
      test.command = counts.empty() ? command : replace_all(command, "{count}", std::to_string(count));
      test.seed_text = usual.salt + (count == 1 ? "" : ":" + std::to_string(count - 1)) + test.command;
      recipe_.tests.push_back(test);
      names.push_back(test.name);
      check_size();
    }
    return names;
  }

  static void read_given_files(const Fields& entry, TestRecipe& test) {
    entry.ignore("hint desc in.download ans.download");
    for (const std::string extension : recipe_extensions) {
      if (extension == "yaml" && entry.has("yaml")) test.given[extension] = to_text(entry.value("yaml"));
      if (extension == "yaml" || entry.has_section(extension)) continue;
      if (const auto text = entry.text(extension))
        test.given[extension] = text->empty() || text->ends_with('\n') ? *text : *text + '\n';
    }
  }

  void check_size() const {
    if (recipe_.tests.size() + recipe_.included.size() > most_tests_of_a_recipe)
      unsupported("more than 50,000 tests");
  }

  const Substitution& with_constants_;
  DataRecipe recipe_;
  std::map<std::string, Words> by_key_;
  std::size_t numbered_{};
  std::size_t width_{1};
};

}  // namespace

DataRecipe read_data_recipe(const Fields& root, const Substitution& with_constants) {
  return RecipeReader{root, with_constants}.take();
}

}  // namespace judged::packages
