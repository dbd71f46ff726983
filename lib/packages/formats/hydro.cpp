// Hydro's exported problems, and its bare folders of test data.
#include <cmath>

#include "base/text.hpp"
#include "packages/encoding.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/groups.hpp"
#include "packages/formats/hydro_languages.hpp"
#include "packages/formats/hydro_tests.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/settings.hpp"
#include "packages/formats/test_files.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// Other programs also name their settings config.ini.
bool is_hydro_ini(const fs::path& file) {
  const std::string start = fs::is_regular_file(file) ? start_of(file) : "";
  return start.find('|') < start.find_first_of("=[");
}

bool is_hydro_folder(const fs::path& path) {
  const Package folder{path};
  if (folder.has("data/secret")) return false;
  if (folder.has("testdata") &&
      (folder.first_of({"problem.yaml", "testdata/config.yaml", "testdata/config.yml", "config.yaml"}) ||
       is_hydro_ini(path / "testdata/config.ini")))
    return true;
  return (folder.first_of({"config.yaml", "config.yml"}) || is_hydro_ini(path / "config.ini")) &&
         std::ranges::any_of(entries_of(path), [](const fs::path& file) {
           const std::string name = lower_case(file.filename().native());
           return name.starts_with("input") ||
                  (looks_like_test_file(file) && name.find(".in") != std::string::npos);
         });
}

// The older config.ini has the number of tests, and then `input|output|seconds|score|kilobytes` for each.
Json hydro_ini_as_config(const Package& package, const fs::path& file) {
  const auto refuse = [&] {
    bad_package(package.shown(file) +
                " must have the number of tests, and then input|output|seconds|score for each. Correct it.");
  };
  const std::string text = package.text(file);
  if (text.size() > 1U << 20U) refuse();
  Words lines = split(text, "\n");
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  if (lines.empty() || parse_decimal(lines[0]) != static_cast<double>(lines.size() - 1)) refuse();
  Json subtasks = Json::array();
  for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
    Words fields = split(trim(*line), "|");
    if (fields.size() != 4 && fields.size() != 5) refuse();
    for (std::string& field : fields) field = std::string{trim(field)};
    subtasks.push_back({{"cases", {{"input", fields[0]}, {"output", fields[1]}}},
                        {"time", fields[2] + "s"},
                        {"score", fields[3]},
                        {"memory", fields.size() == 5 ? fields[4] + "k" : "256m"}});
  }
  return {{"subtasks", std::move(subtasks)}};
}

// A number with one of `units` after it, times that unit's worth.
std::optional<double> hydro_quantity(const Fields& settings, const std::string& key,
                                     const std::map<std::string, double>& units, const std::string& example) {
  if (!settings.has(key)) return std::nullopt;
  const std::string text = lower_case(settings.text(key).value_or(""));
  const std::size_t end = std::min(text.find_first_not_of("0123456789. "), text.size());
  const auto number = parse_decimal(text.substr(0, end));
  const auto unit = units.find(text.substr(end));
  if (!number || *number <= 0 || unit == units.end()) settings.reject(key, "a value such as " + example);
  return *number * unit->second;
}

Json hydro_limits(const Fields& settings) {
  Json limits = Json::object();
  // Without a unit, a whole number is milliseconds and a fraction is seconds.
  const double bare = settings.text("time").value_or("").find('.') == std::string::npos ? 1 : 1000;
  const std::map<std::string, double> milliseconds{{"", bare}, {"us", 0.001}, {"u", 0.001},
                                                   {"ms", 1},  {"m", 1},      {"s", 1000}};
  if (const auto time = hydro_quantity(settings, "time", milliseconds, "1000ms"))
    limits["time_limit_cpu"] = *time / 1000;
  const std::map<std::string, double> kilobytes{
      {"k", 1},     {"kb", 1},     {"kib", 1},     {"", 1024},      {"m", 1024},
      {"mb", 1024}, {"mib", 1024}, {"g", 1 << 20}, {"gb", 1 << 20}, {"gib", 1 << 20}};
  if (const auto memory = hydro_quantity(settings, "memory", kilobytes, "256m"))
    limits["memory_limit_kb"] = std::llround(*memory);
  return limits;
}

// To Hydro a score of 0 is no score.
std::optional<double> hydro_score(const Fields& settings) {
  const auto score = settings.number("score");
  return score == 0 ? std::nullopt : score;
}

// Those without a score share what is left of `total` in whole points, and the last take one more.
std::vector<double> hydro_shares(const std::vector<Fields>& parts, double total) {
  double open = 0;
  for (const Fields& part : parts) {
    total -= hydro_score(part).value_or(0);
    open += hydro_score(part) ? 0 : 1;
  }
  total = std::max(total, 0.0);
  std::vector<double> scores;
  for (const Fields& part : parts) {
    const auto score = hydro_score(part);
    scores.push_back(score ? *score : open == 1 ? total : std::floor(total / open));
    if (score) continue;
    total -= scores.back();
    --open;
  }
  return scores;
}

// Subtasks or cases, in the order of their ids if each has one.
std::vector<Fields> hydro_list(const Fields& settings, const std::string& key) {
  std::vector<Fields> list = settings.sections(key);
  const auto id = [](const Fields& item) { return parse_decimal(item.text("id").value_or("")); };
  if (std::ranges::count(list, std::optional<double>{}, id) == 0) std::ranges::stable_sort(list, {}, id);
  return list;
}

// The blocks that a statement marks as input1, output1 and so on.
std::vector<TestFiles> hydro_samples(const std::string& statement) {
  const auto block = [&](const std::string& name) -> std::optional<std::string> {
    const std::size_t fence = statement.find("```" + name + "\n");
    if (fence == std::string::npos) return std::nullopt;
    const std::size_t start = statement.find('\n', fence) + 1;
    return statement.substr(start, statement.find("```", start) - start);
  };
  std::vector<TestFiles> samples;
  while (true) {
    const auto input = block("input" + std::to_string(samples.size() + 1));
    const auto answer = block("output" + std::to_string(samples.size() + 1));
    if (!input || !answer) return samples;
    samples.push_back({*input, *answer});
  }
}

// Some exports hold every language's statement in one JSON object.
std::string in_one_language(std::string statement) {
  if (!trim(statement).starts_with('{')) return statement;
  try {
    const Json all = parse_json(statement, 1000);
    if (all.empty()) return statement;
    const Json& chosen = all.contains("en") ? all.at("en") : all.front();
    return chosen.is_string() ? replace_all(chosen, "\r\n", "\n") : statement;
  } catch (const BadJson&) {
    return statement;
  }
}

class HydroReader {
 public:
  explicit HydroReader(const Package& package)
      : package_{package},
        data_{package.first_of({"testdata"}).value_or(package.path)},
        files_{package},
        config_{read_config()},
        problem_{files_.yaml("problem.yaml")},
        draft_{.id = package.name, .entry = {{"time_limit_cpu", 1}, {"memory_limit_kb", 262144}}} {}

  Draft read() {
    const std::string type = lower_case(config_.text("type").value_or("default"));
    interactive_ = type == "interactive";
    if (type != "default" && !interactive_) unsupported("Hydro's problems of the type " + in_quotes(type));
    if (config_.number("multi_pass").value_or(1) > 1) unsupported("Hydro's multi_pass");
    if (config_.has("redirect"))
      unsupported("redirect, which takes the tests of another problem on a server");
    config_.ignore("detail key validator");
    problem_.ignore("pid owner tag nSubmit nAccept difficulty hidden");
    read_limits();
    if (interactive_) {
      config_.ignore_if("checker_type", {"default", "testlib"});
      draft_.entry["interactor"] = program("interactor", "testlib");
    } else {
      if (const std::string name = config_.text("filename").value_or(""); !name.empty())
        draft_.entry.update(
            {{"io_mode", "file"}, {"input_file", name + ".in"}, {"output_file", name + ".out"}});
      draft_.entry["checker"] = checker();
    }
    if (draft_.files.empty()) config_.ignore("judge_extra_files");
    if (programs_mention(draft_, {"HYDRO_", "user_code", "\"code\"", "'code'"}))
      draft_.notes.emplace_back(
          "Its checker or interactor may want the submission's source or Hydro's variables. It gets "
          "neither.");
    add_subtasks();
    set_hydro_languages(draft_, package_, data_, config_);
    add_statement();
    files_.name_unread(draft_.notes);
    return std::move(draft_);
  }

 private:
  Fields read_config() {
    const auto file =
        package_.first_of({data_ / "config.yaml", data_ / "config.yml", "config.yaml", data_ / "config.ini"});
    if (!file || file->extension() != ".ini") return files_.yaml(file.value_or("config.yaml"));
    if (!is_hydro_ini(*file)) return {};
    return files_.add(package_.shown(*file), hydro_ini_as_config(package_, *file));
  }

  void read_limits() {
    draft_.entry.update(hydro_limits(config_));
    const Fields limits = problem_.section("limits");
    if (const auto seconds = limits.positive("time_limit")) draft_.entry["time_limit_cpu"] = *seconds;
    if (const auto megabytes = limits.positive("memory"))
      draft_.entry["memory_limit_kb"] = std::llround(*megabytes * 1024);
  }

  std::string file_named_by(const std::string& key) const {
    const auto name = config_.has_section(key) ? config_.section(key).text("file") : config_.text(key);
    if (!name) config_.reject(key, "the name of a source file");
    return *name;
  }

  // The file's extension tells the language, since each server has its own ids for them.
  void check_language(const std::string& role) {
    if (!config_.has_section(role)) return;
    const std::string name = file_named_by(role);
    const std::string language = lower_case(config_.section(role).text("lang").value_or("auto"));
    const auto has = [&](const char* part) { return language.find(part) != std::string::npos; };
    if (has("py2") || has("python2")) unsupported(name + " in the language " + in_quotes(language));
    const std::string both = language_called(language) + "," + language_of_source(name);
    if (language != "auto" && language_called(language) != language_of_source(name) &&
        !is_one_of(both, "c,cpp cpp,c pypy3,python3"))
      draft_.notes.push_back("The language " + in_quotes(language) + " is not applied; the extension of " +
                             name + " decides.");
  }

  Json program(const std::string& role, const std::string& convention) {
    check_language(role);
    const auto file = package_.first_of({data_ / file_named_by(role), file_named_by(role)});
    Json fields = add_program(package_, file.value_or(data_ / file_named_by(role)), role, convention, draft_);
    fields["points"] = "hydro";
    for (const std::string& extra : config_.words("judge_extra_files").value_or(Words{}))
      draft_.files[role / fs::path{extra}.filename()] = package_.file(data_ / extra);
    return fields;
  }

  Json checker() {
    const std::string type = lower_case(config_.text("checker_type").value_or("default"));
    if (type == "default" || type == "strict") {
      if (config_.has("checker"))
        draft_.notes.emplace_back(
            "Its checker is not used, as config.yaml lacks a checker_type such as testlib.");
      config_.ignore("checker");
      return type == "default" ? "lines" : "exact_lines";
    }
    if (!is_one_of(type, "testlib hustoj lemon kattis qduoj syzoj"))
      unsupported("the checker_type " + in_quotes(type));
    const std::string name = file_named_by("checker");
    if (name.find('.') != std::string::npos) return program("checker", type == "kattis" ? "icpc" : type);
    if (type != "testlib" || stock_checker(name).is_null())
      unsupported("the stock checker " + in_quotes(name) + " of the type " + type, "Name a source file.");
    return stock_checker(name);
  }

  void add_test(GroupDraft& group, TestFiles files, Json limits) {
    draft_.tests.push_back(std::move(files));
    group.tests.push_back(draft_.tests.size());
    for (const char* key : {"time_limit_cpu", "memory_limit_kb"}) {
      if (limits.contains(key) && limits.at(key) == draft_.entry.at(key)) limits.erase(key);
    }
    overrides_.push_back(std::move(limits));
  }

  Content case_file(const Fields& test, const std::string& key) const {
    const auto name = test.text(key);
    // A checker or an interactor may need no answer.
    if (!name && (key == "input" || draft_.files.empty())) test.reject(key, "a file's name");
    if (!name || name == "/dev/null") return {};
    return package_.file(package_.first_of({data_ / *name, data_ / key / *name}).value_or(data_ / *name));
  }

  GroupDraft listed_subtask(const Fields& subtask, GroupDraft group) {
    const std::vector<Fields> cases = hydro_list(subtask, "cases");
    if (cases.empty()) subtask.reject("cases", "a list of inputs and outputs for each subtask");
    for (const Fields& test : cases) {
      Json limits = hydro_limits(subtask);
      limits.update(hydro_limits(test));
      add_test(group, {case_file(test, "input"), case_file(test, "output")}, std::move(limits));
      if (group.scoring == "min")
        group.score = std::min(group.score, hydro_score(test).value_or(group.score));
      test.ignore_if("score", group.score);
    }
    if (group.scoring == "sum") group.test_scores = hydro_shares(cases, group.score);
    return group;
  }

  // x2-3.in belongs to the subtask 2, which takes the least. x3.in belongs to the subtask 1, which sums.
  std::vector<GroupDraft> subtasks_by_file_name(const std::vector<Fields>& stated) {
    std::map<double, std::vector<HydroTest>> by_id;
    for (HydroTest& test : hydro_tests_by_name(package_, data_, !interactive_))
      by_id[test.subtask.value_or(1)].push_back(std::move(test));
    const bool ids_agree = std::ranges::all_of(stated, [&](const Fields& subtask) {
      const auto id = subtask.number("id");
      return !id || by_id.contains(*id);
    });
    const bool pairs_in_order = !ids_agree && stated.size() == by_id.size();
    if (pairs_in_order)
      draft_.notes.emplace_back(
          "The subtasks' ids are not those in the tests' names, so they are paired in order.");
    std::vector<Fields> subtasks(by_id.size());
    for (std::size_t index = 0; index < stated.size(); ++index) {
      const auto id = pairs_in_order ? std::nullopt : stated[index].number("id");
      const auto place = id ? static_cast<std::size_t>(std::distance(by_id.begin(), by_id.find(*id))) : index;
      if (place >= subtasks.size() || !subtasks[place].all_keys().empty())
        config_.reject("subtasks", "each subtask its cases");
      subtasks[place] = stated[index];
    }
    const auto scores = hydro_shares(subtasks, 100);
    std::vector<GroupDraft> groups;
    for (auto& [id, tests] : by_id) {
      const Fields& subtask = subtasks[groups.size()];
      const bool sums = !tests.front().subtask && !subtask.has("id");
      GroupDraft group = described(subtask, to_text(tidy_number(id)), sums ? "sum" : "min");
      group.score = scores[groups.size()];
      for (HydroTest& test : tests) add_test(group, std::move(test.files), hydro_limits(subtask));
      if (group.scoring == "sum")
        group.test_scores = hydro_shares(std::vector<Fields>(tests.size()), group.score);
      groups.push_back(std::move(group));
    }
    return groups;
  }

  static GroupDraft described(const Fields& subtask, const std::string& name, const std::string& usual_type) {
    return {.name = subtask.text("id").value_or(name),
            .scoring = subtask.choice("type", {"min", "max", "sum"}).value_or(usual_type),
            .depends_on = subtask.words("if").value_or(Words{})};
  }

  std::vector<GroupDraft> read_subtasks() {
    if (const auto count = config_.sections("cases").size(); count > 0) {
      // `score` was once each case's. Today's Hydro does not read it.
      config_.ignore_if("score", 100 / static_cast<double>(count));
      return {listed_subtask(config_, {.name = "tests", .score = 100})};
    }
    const std::vector<Fields> subtasks = hydro_list(config_, "subtasks");
    if (std::ranges::all_of(subtasks, [](const Fields& each) { return each.sections("cases").empty(); }))
      return subtasks_by_file_name(subtasks);
    std::vector<GroupDraft> groups;
    for (const double score : hydro_shares(subtasks, 100)) {
      const Fields& subtask = subtasks[groups.size()];
      GroupDraft group = described(subtask, std::to_string(groups.size() + 1), "min");
      group.score = score;
      groups.push_back(listed_subtask(subtask, std::move(group)));
    }
    return groups;
  }

  void add_subtasks() {
    std::vector<GroupDraft> groups = read_subtasks();
    if (groups.empty())
      bad_package("It has no tests. List them in config.yaml, or name them like 1.in and 1.out.");
    set_groups(draft_, std::move(groups));
    set_overrides(draft_, overrides_);
    auto files = test_like_files(data_);
    if (const fs::path ini = data_ / "config.ini"; package_.has(ini) && !is_hydro_ini(ini))
      files.push_back(ini);
    name_unused_files(package_, files, draft_);
  }

  void add_statement() {
    for (const char* key : {"name", "title"}) {
      if (const auto title = problem_.text(key)) draft_.entry["name"] = *title;
    }
    std::vector<fs::path> files{"problem_en.md", "problem.md", "problem_zh.md", "statement.md",
                                "statement.txt"};
    for (const fs::path& file : package_.list("")) {
      if (file.filename().native().starts_with("problem_") && file.extension() == ".md")
        files.push_back(file);
    }
    const auto file = package_.first_of(files);
    std::string text = in_one_language(file ? package_.text(*file) : problem_.text("content").value_or(""));
    // Markdown may hold HTML, and statements that came from other judges are nothing else.
    if (trim(text).starts_with('<') && text.find("```") == std::string::npos) text = html_to_markdown(text);
    if (!interactive_) draft_.samples = hydro_samples(text);
    set_statement(draft_, {.markdown = text}, "");
    // Hydro offers all of additional_file for download.
    add_public_files(
        draft_, package_,
        {.figure_folders = {"additional_file"}, .attachments = package_.list("additional_file")});
  }

  const Package& package_;
  fs::path data_;
  SettingsFiles files_;
  Fields config_;
  Fields problem_;
  Draft draft_;
  bool interactive_{};
  std::vector<Json> overrides_;
};

}  // namespace

Format hydro_format() {
  return {"Hydro", is_hydro_folder,
          [](const Package& package, const DraftSink& take) { take(HydroReader{package}.read()); }};
}

}  // namespace judged::packages
