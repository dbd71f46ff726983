// CMS's own format, which it calls Italian.
#include <fmt/core.h>

#include "packages/formats/cms.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/programs.hpp"
#include "packages/formats/settings.hpp"
#include "packages/labels.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// In their order as text.
std::string cms_test_name(std::size_t index) { return fmt::format("{:06}", index); }

std::optional<fs::path> source_of_cms_program(const Package& package, const std::string& stems) {
  std::optional<fs::path> built;
  for (const char* folder : {"check", "cor"}) {
    for (const fs::path& file : package.list(folder)) {
      if (!is_one_of(file.stem().native(), stems)) continue;
      if (!language_of_source(file).empty()) return file;
      if (!file.has_extension()) built = file;
    }
  }
  if (built) unsupported(package.shown(*built) + " without its source", "Put that beside it.");
  return std::nullopt;
}

// In gen/GEN a line is a test, and so is a comment that copies one. "# ST: 20" starts a subtask.
std::vector<CmsTask::Subtask> subtasks_in_gen(const Package& package) {
  std::vector<CmsTask::Subtask> subtasks;
  std::size_t count = 0;
  for (const std::string& line : split(package.has("gen/GEN") ? package.text("gen/GEN") : "", "\n")) {
    const std::size_t hash = std::min(line.find('#'), line.size());
    const std::string_view comment = trim(std::string_view{line}.substr(std::min(hash + 1, line.size())));
    if (comment.starts_with("ST:")) {
      const auto score = parse_decimal(comment.substr(3));
      if (!score) bad_package("gen/GEN has the line " + in_quotes(line) + ". Give a number after ST:.");
      subtasks.push_back({std::to_string(subtasks.size() + 1), *score});
    } else if (comment.starts_with("COPY:") || !trim(line.substr(0, hash)).empty()) {
      if (!subtasks.empty()) subtasks.back().tests.push_back(cms_test_name(count));
      ++count;
    }
  }
  return subtasks;
}

// Each is a score and a number of tests.
std::vector<CmsTask::Subtask> stated_subtasks(const Fields& settings, std::size_t test_count) {
  std::vector<CmsTask::Subtask> subtasks;
  std::size_t count = 0;
  for (const Json& pair : settings.value("score_type_parameters")) {
    if (!pair.is_array() || pair.size() != 2)
      settings.reject("score_type_parameters", "pairs of a score and a number of tests");
    const Json named{{"score", pair[0]}, {"tests", pair[1]}};
    const Fields fields{named};
    if (!parse_decimal(fields.text("tests").value_or("")))
      unsupported("subtasks that choose their tests by a pattern");
    subtasks.push_back({std::to_string(subtasks.size() + 1), fields.required_number("score", 0, 1e9)});
    for (auto left = fields.required_integer("tests", 1, static_cast<std::int64_t>(test_count)); left > 0;
         --left)
      subtasks.back().tests.push_back(cms_test_name(count++));
  }
  return subtasks;
}

void read_cms_tests(const Package& package, const Fields& settings, CmsTask& task) {
  for (std::size_t index = 0; package.has(fmt::format("input/input{}.txt", index)); ++index) {
    const std::string answer = fmt::format("output/output{}.txt", index);
    task.tests[cms_test_name(index)] = {
        package.file(fmt::format("input/input{}.txt", index)),
        task.manager && !package.has(answer) ? Content{} : package.file(answer)};
  }
  if (const auto count = static_cast<double>(task.tests.size());
      count > 0 && settings.number("n_input").value_or(count) != count)
    settings.reject("n_input", fmt::format("{}, the number of tests in input/", count));
  const std::string type = settings.text("score_type").value_or("");
  if (!type.empty() && type != "GroupMin" && type != "Sum") unsupported("the score_type " + in_quotes(type));
  task.total_score = settings.positive("total_value").value_or(100);
  if (type.empty() || !settings.has("score_type_parameters")) {
    task.subtasks = subtasks_in_gen(package);
  } else if (type == "Sum") {
    task.total_score =
        settings.required_number("score_type_parameters", 1e-6, 1e6) * static_cast<double>(task.tests.size());
  } else if (!task.tests.empty()) {
    task.subtasks = stated_subtasks(settings, task.tests.size());
  }
}

double cms_limit(const Fields& settings, const std::string& key, const std::string& older_key) {
  return settings.required_number(settings.has(older_key) && !settings.has(key) ? older_key : key, 1e-3, 1e9);
}

Draft read_cms_yaml(const Package& package) {
  SettingsFiles files{package};
  const Fields settings = files.yaml("task.yaml");
  settings.ignore(
      "primary_language public_testcases risultati token_mode feedback_level score_mode score_precision "
      "version");
  if (settings.flag("output_only") == true) unsupported("tasks that are answered with output files");
  Draft draft{.id = package.name};
  CmsTask task{
      .name = settings.text(settings.has("nome_breve") ? "nome_breve" : "name").value_or(package.name),
      .checker = source_of_cms_program(package, "checker correttore"),
      .manager = source_of_cms_program(package, "manager"),
      .processes = settings.integer("num_processes", 1, 1000).value_or(1),
      .user_io = settings.choice("user_io", {"std_io", "fifo_io"})};
  if (const auto title = settings.text(settings.has("nome") ? "nome" : "title")) draft.entry["name"] = *title;
  set_cms_limits(draft, cms_limit(settings, "time_limit", "timeout"),
                 cms_limit(settings, "memory_limit", "memlimit"));
  const std::string input = settings.text("infile").value_or("input.txt");
  const std::string output = settings.text("outfile").value_or("output.txt");
  if (!task.manager && (!input.empty() || !output.empty()))
    draft.entry.update({{"io_mode", "file"}, {"input_file", input}, {"output_file", output}});
  for (const fs::path& file : package.list("sol")) {
    task.graders[file.filename()] = file;
    if (!is_one_of(file.stem().native(), "solution soluzione") || language_of_source(file).empty()) continue;
    draft.solutions.push_back(example_solution(package, file, "solution"));
    draft.solutions.back().expectations = {expecting({})};
    draft.solutions.back().sets_time_limit = true;
  }
  for (const fs::path& file : package.list("att")) {
    if (fs::is_regular_file(file)) task.attachments[file.filename()] = package.file(file);
  }
  read_cms_tests(package, settings, task);
  add_cms_task(draft, package, task);
  const auto statement = package.first_of(
      {"statement/statement.md", "statement/english.tex", "statement/statement.tex", "testo/testo.tex"});
  set_statement(draft, statement ? read_statement(draft, package, *statement) : StatementText{}, "");
  add_public_files(draft, package,
                   {{"statement", "testo"},
                    {"statement/statement.pdf", "statement/english.pdf", "testo/testo.pdf"},
                    package.list("att")});
  files.name_unread(draft.notes);
  return draft;
}

}  // namespace

Format cms_yaml_format() {
  return {"CMS",
          [](const fs::path& path) {
            const Package folder{path};
            return folder.has("task.yaml") && folder.first_of({"input", "gen/GEN", "sol"});
          },
          [](const Package& package, const DraftSink& take) { take(read_cms_yaml(package)); }};
}

}  // namespace judged::packages
