// The tests of an ICPC/Kattis package, and how their output is compared.
#include "base/text.hpp"
#include "packages/formats/icpc.hpp"
#include "packages/formats/test_files.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

class IcpcDataReader {
 public:
  IcpcDataReader(const Package& package, SettingsFiles& files, bool interactive)
      : package_{package}, files_{files}, interactive_{interactive} {}

  const Words& left_out() const { return left_out_; }

  IcpcNode read_folder(const fs::path& folder, const std::string& name, const Fields& above) {
    // Links can make a few folders into a great many.
    if (++nodes_ > 50'000 || std::ranges::count(name, '/') > 16)
      unsupported("more than 50,000 tests, or tests 16 folders deep");
    const auto file = package_.first_of({folder / "test_group.yaml", folder / "testdata.yaml"});
    IcpcNode group{
        .name = name, .own = file ? read_settings(*file) : Fields{}, .has_own_file = file.has_value()};
    group.inherited = group.own.over(above);
    for (const fs::path& entry : package_.list(folder)) {
      const std::string inner = (name.empty() ? "" : name + "/") + entry.filename().string();
      if (entry == file) continue;
      if (is_left_out(entry, name.empty())) left_out_.push_back("data/" + inner);
      if (name.empty() && inner != "sample" && inner != "secret") continue;
      if (fs::is_directory(entry)) {
        if (entry.extension() == ".files") unsupported("tests with files of their own, as in data/" + inner);
        IcpcNode child = read_folder(entry, inner, group.inherited);
        if (!child.children.empty()) group.children.push_back(std::move(child));
      } else if (extension_of(entry) == ".in") {
        group.children.push_back(read_test(entry, inner.substr(0, inner.size() - 3), group.inherited));
      } else if (entry.extension() == ".ans" && !interactive_ &&
                 !package_.has(fs::path{entry}.replace_extension(".in"))) {
        bad_package("data/" + inner + " has no .in file. Restore it, or remove the answer.");
      }
    }
    std::ranges::stable_sort(group.children, {}, &IcpcNode::name);
    return group;
  }

 private:
  // Whether it looks meant for judging, and is no part of a test or group.
  bool is_left_out(const fs::path& entry, bool at_top) const {
    // The others are for trying the validators.
    constexpr std::string_view folders =
        "sample secret invalid_input invalid_inputs invalid_answer invalid_output valid_output bad";
    const std::string extension = extension_of(entry);
    if (fs::is_directory(entry)) return at_top && !is_one_of(entry.filename().native(), folders);
    if (extension == ".in") return at_top;
    if (extension == ".yml") return true;
    if (!is_one_of(extension, ".yaml .out .ans")) return looks_like_test_file(entry);
    return !package_.first_of(
        {fs::path{entry}.replace_extension(".in"), fs::path{entry}.replace_extension(".IN")});
  }

  Fields read_settings(const fs::path& file) {
    Fields settings = files_.yaml(file);
    settings.ignore(
        "input_validator_flags input_validator_args input_visualizer_args output_visualizer_args "
        "full_feedback hint description");
    return settings;
  }

  IcpcNode read_test(const fs::path& input, const std::string& name, const Fields& above) {
    ++nodes_;
    const auto beside = [&](const char* extension) { return fs::path{input}.replace_extension(extension); };
    const auto answer = package_.first_of({beside(".ans"), beside(".ANS"), beside(".out")});
    IcpcNode test{
        .name = name, .own = read_settings(beside(".yaml")), .files = TestFiles{package_.file(input), {}}};
    if (answer || !interactive_) test.files->answer = package_.file(answer.value_or(beside(".ans")));
    test.inherited = test.own.over(above);
    if (!test.inherited.words("args").value_or(Words{}).empty())
      unsupported("arguments for the submission, as data/" + name + " has");
    return test;
  }

  const Package& package_;
  SettingsFiles& files_;
  bool interactive_;
  Words left_out_;
  std::size_t nodes_{};
};

}  // namespace

std::vector<const IcpcNode*> IcpcNode::tests() const {
  if (files) return {this};
  std::vector<const IcpcNode*> all;
  for (const IcpcNode& child : children) std::ranges::copy(child.tests(), std::back_inserter(all));
  return all;
}

IcpcNode read_icpc_data(const Package& package, SettingsFiles& files, bool interactive, Words& notes) {
  IcpcDataReader reader{package, files, interactive};
  IcpcNode data = reader.read_folder(package.path / "data", "", {});
  if (!reader.left_out().empty()) notes.push_back("No test uses " + some_of(reader.left_out()) + ".");
  return data;
}

Json icpc_comparison(const Words& flags) {
  Json checker{{"type", "tokens"}, {"ignore_case", true}};
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    const std::string& name = *flag;
    if (name == "case_sensitive") {
      checker.erase("ignore_case");
    } else if (name == "space_change_sensitive") {
      checker["same_whitespace"] = true;
    } else if (is_one_of(name, "float_tolerance float_absolute_tolerance float_relative_tolerance")) {
      const auto tolerance = ++flag == flags.end() ? std::nullopt : parse_decimal(*flag);
      if (!tolerance || *tolerance < 0)
        bad_package("The validator flag " + name + " needs a number after it. Add one.");
      if (name != "float_relative_tolerance") checker["absolute"] = *tolerance;
      if (name != "float_absolute_tolerance") checker["relative"] = *tolerance;
    } else {
      bad_package("The default validator has no flag " + in_quotes(name) +
                  ". Correct it, or add the package's own validator.");
    }
  }
  return checker;
}

}  // namespace judged::packages
