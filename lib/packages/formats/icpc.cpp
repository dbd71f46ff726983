// ICPC/Kattis packages, in the legacy and 2025-09 versions, and as DOMjudge keeps them.
#include "packages/formats/icpc.hpp"

#include <cmath>

#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/groups.hpp"
#include "packages/formats/icpc_recipe.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/test_files.hpp"
#include "protocol/refusal.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

class IcpcReader {
 public:
  explicit IcpcReader(const Package& package)
      : package_{package},
        files_{package},
        problem_{files_.yaml("problem.yaml")},
        domjudge_{files_.ini("domjudge-problem.ini")},
        limits_{problem_.section("limits")},
        draft_{.id = package.name} {}

  Draft read() {
    read_kind();
    const std::optional<Package> generated = generate_missing_tests();
    const Package& data_package = generated ? *generated : package_;
    SettingsFiles data_files{data_package};
    IcpcNode data =
        read_icpc_data(data_package, generated ? data_files : files_, is("interactive"), draft_.notes);
    add_tests(data);
    if (generated) draft_.generated_tests = draft_.tests.size();
    add_icpc_validators(draft_, package_, data);
    add_validator(data);
    read_limits();
    read_domjudge_programs();
    set_icpc_languages(draft_, package_, problem_);
    if (is_scored()) {
      set_icpc_scoring(draft_, package_, data, legacy_, legacy_ ? is("score") : has_validator_);
    } else {
      set_icpc_pass_fail(draft_, data);
    }
    read_description();
    set_icpc_statement(draft_, package_, data_package);
    add_icpc_solutions(draft_, package_,
                       files_.yaml("submissions/submissions.yaml", SettingsFiles::Bearing::no_verdict), data,
                       legacy_);
    fill_in_constants();
    files_.name_unread(draft_.notes);
    data_files.name_unread(draft_.notes);
    return std::move(draft_);
  }

 private:
  bool is(const std::string& kind) const { return kinds_.contains(kind); }
  bool is_scored() const { return is("scoring") || is("score"); }

  void read_kind() {
    const std::string version = problem_.text("problem_format_version").value_or("legacy");
    legacy_ = version.starts_with("legacy");
    if (!legacy_ && !version.starts_with("2023-07") && !version.starts_with("2025-09"))
      unsupported("the format version " + in_quotes(version), "It reads legacy, 2023-07-draft and 2025-09.");
    for (const char* key : {"type", "validation"}) {
      for (const std::string& kind : problem_.words(key).value_or(Words{})) {
        if (!is_one_of(lower_case(kind), "pass-fail scoring interactive multi-pass default custom score"))
          unsupported("problems of the " + std::string{key} + " " + in_quotes(kind));
        kinds_.insert(lower_case(kind));
      }
    }
    for (const char* key : {"grading", "scoring"}) {
      if (!problem_.has_section(key)) continue;
      problem_.section(key).ignore("show_test_data_groups");
      if (problem_.section(key).choice("objective", {"min", "max"}) == "min")
        unsupported("scores of which the lowest is best");
    }
    // DOMjudge names the validator that its export holds.
    const auto compare = domjudge_.has("special_compare") && !problem_.has("validation")
                             ? domjudge_.text("special_compare")
                             : std::nullopt;
    if (compare && package_.has(fs::path{"output_validators"} / *compare)) kinds_.insert("custom");
    if (package_.has("static_validator")) unsupported("static validators");
  }

  // Nothing if data/secret has as many tests as generators.yaml lists.
  std::optional<Package> generate_missing_tests() {
    const char* recipe_file = "generators/generators.yaml";
    if (!package_.has(recipe_file)) return std::nullopt;
    const Substitution substitution = std::bind_front(&IcpcReader::with_constants, this);
    const auto stored =
        std::ranges::count(test_like_files(package_.path / "data/secret"), ".in", extension_of);
    SettingsFiles files{package_};
    DataRecipe recipe;
    try {
      recipe = read_data_recipe(files.yaml(recipe_file, SettingsFiles::Bearing::no_verdict), substitution);
    } catch (const protocol::Refusal& refusal) {
      if (stored == 0) throw;
      draft_.notes.push_back(std::string{"Its tests are taken as they are, and may be incomplete: "} +
                             refusal.what());
    }
    const auto is_secret = [](const std::string& name) { return name.starts_with("secret"); };
    const bool has_only_includes = stored == 0 && !recipe.included.empty();
    if (stored >= std::ranges::count_if(recipe.tests, is_secret, &TestRecipe::name) && !has_only_includes)
      return std::nullopt;
    files.name_unread(draft_.notes);
    return generate_data(package_, recipe, substitution, !is("interactive") && !is("multi-pass"),
                         draft_.notes);
  }

  void number_tests(IcpcNode& node) {
    if (node.files) {
      draft_.tests.push_back(*node.files);
      draft_.test_names.push_back(node.name);
      node.number = draft_.tests.size();
    }
    for (IcpcNode& child : node.children) number_tests(child);
  }

  void add_tests(IcpcNode& data) {
    // DOMjudge judges such a problem, and exports it so.
    if (data.children.size() == 1 && data.children[0].name == "sample" && !is_scored() &&
        package_.has("domjudge-problem.ini") && !package_.has("generators")) {
      number_tests(data);
      draft_.samples = draft_.tests;
      draft_.notes.emplace_back("Its only tests are its samples, which models can see.");
      return;
    }
    if (data.children.empty() || data.children.back().name != "secret")
      bad_package("data/secret has no tests. If the package generates them, do that first.");
    if (data.children[0].name == "sample") {
      for (const IcpcNode* sample : data.children[0].tests()) {
        if (sample->files) draft_.samples.push_back(*sample->files);
      }
      if (icpc_ignores_samples(data)) {
        data.children[0].own.ignore(
            "on_reject grading grader_flags accept_score reject_score range output_validator_flags");
        data.children.erase(data.children.begin());
      }
    }
    number_tests(data);
  }

  std::optional<fs::path> find_validator() {
    const auto folder = package_.first_of({"output_validator", "output_validators"});
    const auto entries = folder ? package_.list(*folder) : std::vector<fs::path>{};
    if (package_.has("output_validator") && !package_.list("output_validators").empty())
      draft_.notes.emplace_back("output_validators is not used, as there is an output_validator.");
    const bool asked_for = is("custom") || is("interactive") || is("multi-pass");
    if (entries.empty()) {
      if (asked_for) bad_package("problem.yaml asks for an output validator, and there is none. Restore it.");
      return std::nullopt;
    }
    if (legacy_ && !asked_for) {
      if (!package_.has("problem.yaml"))
        bad_package("It has an output validator but no problem.yaml. Write one with `validation: custom`.");
      draft_.notes.emplace_back(
          "Its output validator is not used, as problem.yaml lacks `validation: custom`.");
      return std::nullopt;
    }
    if (entries.size() == 1) return entries[0];
    const auto programs = std::ranges::count_if(entries, [](const fs::path& entry) {
      return fs::is_directory(entry) || extension_of(entry) == ".py" || extension_of(entry).starts_with(".c");
    });
    if (folder->filename() == "output_validator" || programs <= 1) {
      const auto inner =
          std::ranges::find_if(entries, [](const fs::path& entry) { return fs::is_directory(entry); });
      return programs == 1 && inner != entries.end() ? *inner : *folder;
    }
    unsupported("more than one output validator", "Merge those in output_validators.");
  }

  Words validator_flags(const IcpcNode& test) const {
    Words flags = problem_.words("validator_flags").value_or(Words{});
    for (const char* key : {"output_validator_flags", "output_validator_args"}) {
      for (const std::string& flag : test.inherited.words(key).value_or(Words{}))
        flags.push_back(with_constants(flag));
    }
    return flags;
  }

  void add_validator(const IcpcNode& data) {
    const auto validator = find_validator();
    has_validator_ = validator.has_value();
    const Words usual = validator_flags(*data.children.back().tests().front());
    if (validator) {
      const std::string role = is("interactive") ? "interactor" : "checker";
      Json program = add_program(package_, *validator, role, "icpc", draft_);
      if (!usual.empty()) program["args"] = usual;
      program["time_limit_cpu"] = limits_.positive("validation_time").value_or(60);
      if (const auto memory = limits_.positive("validation_memory"))
        program["memory_limit_kb"] = std::llround(*memory * 1024);
      if (!is_scored()) program["points"] = "none";
      if (is("multi-pass")) {
        program["passes"] = limits_.integer("validation_passes", 1, 100).value_or(2);
      } else if (programs_mention(draft_, {"nextpass.in"})) {
        draft_.notes.emplace_back(
            "Its validator may ask for another pass, which is IE unless problem.yaml says multi-pass.");
      }
      draft_.entry[role] = std::move(program);
    } else {
      draft_.entry["checker"] = icpc_comparison(usual);
      limits_.ignore("validation_time validation_memory validation_output");
    }
    std::vector<Json> overrides;
    for (const IcpcNode* test : data.tests()) {
      const Words flags = validator_flags(*test);
      Json& keys = overrides.emplace_back();
      if (flags != usual)
        keys = validator ? Json{{"checker_args", flags}} : Json{{"checker", icpc_comparison(flags)}};
    }
    set_overrides(draft_, overrides);
  }

  // They are ids on a server, whose own are `run` and `compare`. An export holds one as its validator.
  void read_domjudge_programs() const {
    if (domjudge_.text("special_run").value_or("run") != "run" && !is("interactive"))
      unsupported("special_run in domjudge-problem.ini, which names a program on a server",
                  "If that is the package's interactor, write `validation: custom interactive`.");
    if (is("interactive")) return domjudge_.ignore_if("special_compare", {"compare"});
    if (domjudge_.text("special_compare").value_or("compare") != "compare" && !has_validator_)
      unsupported("special_compare in domjudge-problem.ini, which names a program on a server",
                  "Put it in output_validators, and write `validation: custom`.");
  }

  std::optional<double> stated_time_limit() {
    auto seconds = limits_.positive("time_limit");
    if (package_.has(".timelimit")) {
      const std::string text = package_.text(".timelimit");
      const auto in_file = parse_decimal(text);
      if (!seconds && (!in_file || *in_file <= 0))
        bad_package(".timelimit is " + in_quotes(trim(text)) + ". Give a number of seconds, such as 2.5.");
      if (seconds && seconds != in_file)
        draft_.notes.emplace_back(".timelimit is not applied, as problem.yaml has another time_limit.");
      if (!seconds) seconds = in_file;
    }
    if (!seconds) return domjudge_.positive("timelimit");
    domjudge_.ignore_if("timelimit", *seconds);
    return seconds;
  }

  void read_limits() {
    if (const auto seconds = stated_time_limit()) draft_.entry["time_limit_cpu"] = *seconds;
    const Fields multipliers = limits_.section("time_multipliers");
    draft_.time_rule = legacy_
                           ? TimeRule{.multiplier = limits_.positive("time_multiplier").value_or(5),
                                      .tle_margin = limits_.positive("time_safety_margin").value_or(2)}
                           : TimeRule{.multiplier = multipliers.positive("ac_to_time_limit").value_or(2),
                                      .resolution = limits_.positive("time_resolution").value_or(1),
                                      .tle_margin = multipliers.positive("time_limit_to_tle").value_or(1.5)};
    draft_.time_rule.fallback = 5;
    draft_.entry["memory_limit_kb"] = std::llround(limits_.positive("memory").value_or(2048) * 1024);
    draft_.entry["compiler_options"] = "-O2 -std=gnu++20 -static";
    problem_.ignore_if("allow_file_writing", {"true"});
  }

  void read_description() {
    problem_.ignore(
        "uuid version author credits source source_url license rights_owner embargo_until keywords");
    domjudge_.ignore("probid externalid short-name color allow_submit allow_judge");
    domjudge_.ignore_if("points", 1);
    auto name = domjudge_.text("name");
    if (problem_.has_section("name")) {
      const Fields names = problem_.section("name");
      problem_.ignore("name");
      if (!names.all_keys().empty()) name = names.text(names.has("en") ? "en" : names.all_keys().front());
    } else if (problem_.has("name")) {
      name = problem_.text("name");
    }
    if (!package_.has("problem.yaml"))
      draft_.notes.emplace_back(
          "It has no problem.yaml, so it is taken as pass-fail, with the default validator and no "
          "tolerance.");
    if (name) draft_.entry["name"] = *name;
  }

  std::string with_constants(std::string text) const {
    const Fields constants = problem_.section("constants");
    for (const std::string& name : constants.all_keys()) {
      const bool has_forms = constants.has_section(name);
      const Fields forms = has_forms ? constants.section(name) : constants;
      for (const std::string& form : has_forms ? forms.all_keys() : Words{name}) {
        const std::string value = forms.text(form).value_or("");
        if (value.size() > 1000 || value.find("{{") != std::string::npos)
          forms.reject(form, "a short value without {{");
        if (has_forms) text = replace_all(std::move(text), join({"{{", name, ".", form, "}}"}, ""), value);
        if (!has_forms || form == "value")
          text = replace_all(std::move(text), join({"{{", name, "}}"}, ""), value);
      }
    }
    return text;
  }

  void fill_in_constants() {
    if (!problem_.has("constants")) return;
    draft_.statement = with_constants(draft_.statement);
    for (auto& [name, content] : draft_.files)
      content = with_constants(read_file(std::get<fs::path>(content)));
    for (InputValidator& validator : draft_.validators) {
      validator.program.source.code = with_constants(validator.program.source.code);
      for (File& file : validator.program.source.files) file.bytes = with_constants(file.bytes);
      for (Words& words : validator.arguments) {
        for (std::string& word : words) word = with_constants(word);
      }
    }
    for (ExampleSolution& solution : draft_.solutions) {
      if (!solution.skip_reason.empty()) continue;
      const std::string source = read_file(solution.path);
      if (with_constants(source) != source) solution.skip_reason = "it uses the package's constants";
    }
  }

  const Package& package_;
  SettingsFiles files_;
  Fields problem_;
  Fields domjudge_;
  Fields limits_;
  Draft draft_;
  std::set<std::string> kinds_;  // the words of `type` and `validation`
  bool legacy_{};
  bool has_validator_{};
};

}  // namespace

Format icpc_format() {
  return {
      "ICPC/Kattis",
      [](const fs::path& path) {
        return Package{path}.first_of({"problem.yaml", "domjudge-problem.ini", "data/secret"}).has_value();
      },
      [](const Package& package, const DraftSink& take) { take(IcpcReader{package}.read()); }};
}

}  // namespace judged::packages
