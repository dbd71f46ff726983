// Makes the tests that generators.yaml describes.
#include "base/digest.hpp"
#include "packages/encoding.hpp"
#include "packages/formats/icpc_recipe.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/test_files.hpp"
#include "packages/workshop.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;
using FilesOfTest = std::map<std::string, std::string>;  // by extension

// As BAPCtools computes it, so that the tests are the same as there.
std::string with_seed(std::string word, const TestRecipe& test, std::int64_t retry) {
  const std::size_t start = word.find("{seed");
  const std::size_t end = word.find('}', start);
  if (end == std::string::npos) return word;
  const std::string hash = Digest{Digest::Kind::sha512}.add(test.seed_text).finish();
  const std::int64_t seed = std::stoll(hash.substr(hash.size() - 8), nullptr, 16) + retry;
  return word.replace(start, end + 1 - start, std::to_string(seed % (std::int64_t{1} << 31U)));
}

class DataGenerator {
 public:
  DataGenerator(const Package& package, const DataRecipe& recipe, const Substitution& with_constants,
                bool needs_answers)
      : package_{package}, recipe_{recipe}, with_constants_{with_constants}, needs_answers_{needs_answers} {}

  void make(const TestRecipe& test) {
    const std::string purpose = "data/" + test.name;
    const bool is_manual = test.command.empty() && test.copied.empty() && test.given.empty();
    FilesOfTest files = test.command.empty() ? FilesOfTest{} : generated(test, purpose);
    if (is_manual || !test.copied.empty()) copy(is_manual ? fs::path{purpose} : place_of(test.copied), files);
    for (const auto& [extension, text] : test.given) files[extension] = text;
    if (files.empty())
      bad_package("The files of " + purpose + " in generators.yaml are missing. Restore them.");
    if (needs_answers_ && files.contains("in") && !files.contains("ans")) {
      const PackageProgram& solution =
          program_called(test.solution.empty() ? "/" + some_solution() : test.solution);
      files["ans"] =
          package_.workshop->run_to_make(purpose + ".ans", solution, {as_programs_see_it(files["in"])})
              .output;
    }
    if (files.contains("in")) files.try_emplace("ans");
    for (const auto& [extension, bytes] : files)
      package_.workshop->keep(join({purpose, extension}, "."), bytes);
  }

 private:
  static fs::path place_of(const std::string& name) {
    return name.starts_with('/') ? fs::path{name}.relative_path() : "generators" / fs::path{name};
  }

  void copy(const fs::path& base, FilesOfTest& files) const {
    for (const char* extension : recipe_extensions) {
      if (const std::string file = base.string() + "." + extension; package_.has(file))
        files[extension] = read_file(package_.file(file));
    }
  }

  FilesOfTest generated(const TestRecipe& test, const std::string& purpose) {
    const Words words = command_words(test.command);
    const PackageProgram& generator = program_called(words.at(0));
    for (std::int64_t retry = 0;; ++retry) {
      PlainRun run;
      for (const std::string& word : std::span{words}.subspan(1))
        run.arguments.push_back(replace_all(with_seed(word, test, retry), "{name}", "testcase"));
      for (const char* extension : recipe_extensions)
        run.fetch.push_back(std::string{"testcase."} + extension);
      ProgramRun ran = retry + 1 < test.tries ? package_.workshop->run(generator, run)
                                              : package_.workshop->run_to_make(purpose, generator, run);
      if (ran.exit_code != 0 || !(ran.obstacle + ran.fault).empty()) continue;
      FilesOfTest files{{"in", std::move(ran.output)}};
      for (auto& [name, bytes] : ran.files) files[name.substr(name.find('.') + 1)] = std::move(bytes);
      return files;
    }
  }

  std::string some_solution() const {
    const std::vector<fs::path> accepted = package_.list("submissions/accepted");
    for (const char* language : {"cpp", "c", "python3"}) {
      const auto found = std::ranges::find(accepted, language, language_of_source);
      if (found != accepted.end()) return package_.shown(*found);
    }
    bad_package("generators.yaml names no solution to write the answers. Add `solution:`.");
  }

  const PackageProgram& program_called(const std::string& name) {
    const std::lock_guard lock{mutex_};
    if (const auto known = programs_.find(name); known != programs_.end()) return known->second;
    ProgramFiles files;
    if (recipe_.generators.contains(name)) {
      for (const std::string& file : recipe_.generators.at(name))
        files[fs::path{file}.filename()] = package_.path / place_of(file);
      // Its first file is its entry point, which is otherwise known by its name.
      const fs::path first = files.empty() ? "" : recipe_.generators.at(name)[0];
      if (language_of_source(first) == "python3")
        files["__main__.py"] = files.extract(first.filename()).mapped();
    }
    PackageProgram program =
        files.empty() ? package_program(package_, place_of(name)) : package_program(package_, name, files);
    program.source.code = with_constants_(std::move(program.source.code));
    return programs_[name] = std::move(program);
  }

  const Package& package_;
  const DataRecipe& recipe_;
  const Substitution& with_constants_;
  bool needs_answers_;
  std::mutex mutex_;
  std::map<std::string, PackageProgram> programs_;
};

void keep_stored_settings(const Package& package, const fs::path& folder) {
  for (const fs::path& entry : package.list(folder)) {
    if (is_one_of(entry.filename().native(), "testdata.yaml test_group.yaml"))
      package.workshop->keep(package.shown(entry), package.text(entry));
    if (fs::is_directory(fs::symlink_status(entry))) keep_stored_settings(package, entry);
  }
}

void link_included_tests(const fs::path& data, const DataRecipe& recipe) {
  for (const auto& [name, original] : recipe.included) {
    fs::create_directories((data / name).parent_path());
    for (const std::string extension : {".in", ".ans"}) {
      if (fs::exists(data / (original + extension)) && !fs::exists(data / (name + extension)))
        fs::create_symlink(data / (original + extension), data / (name + extension));
    }
  }
}

}  // namespace

Package generate_data(const Package& package, const DataRecipe& recipe, const Substitution& with_constants,
                      bool needs_answers, Words& notes) {
  if (package.workshop == nullptr || !package.workshop->is_open())
    bad_package(
        "data/secret lacks tests that generators.yaml generates. Start judged and run this as its admin, or "
        "generate them first.");
  Workshop& workshop = *package.workshop;
  keep_stored_settings(package, "data");
  for (const auto& [path, text] : recipe.settings) workshop.keep("data/" + path, text);
  DataGenerator generator{package, recipe, with_constants, needs_answers};
  workshop.for_each(recipe.tests.size(), [&](std::size_t index) { generator.make(recipe.tests[index]); });
  link_included_tests(workshop.folder() / "data", recipe);

  Package generated{workshop.folder(), package.name, workshop.folder()};
  Words unlisted;
  for (const char* part : {"data/sample", "data/secret"}) {
    for (const fs::path& file : test_like_files(package.path / part)) {
      if (extension_of(file) == ".in" && !generated.has(package.shown(file)))
        unlisted.push_back(package.shown(file));
    }
  }
  if (!unlisted.empty())
    notes.push_back("generators.yaml does not list " + some_of(unlisted) + ", so no test is made of that.");
  return generated;
}

}  // namespace judged::packages
