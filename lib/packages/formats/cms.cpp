#include "packages/formats/cms.hpp"

#include <cmath>

#include "base/file.hpp"
#include "model/job.hpp"
#include "packages/formats/groups.hpp"
#include "packages/formats/programs.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

bool is_graders_entry(const fs::path& file) {
  return is_one_of(lower_case(file.stem().native()), "grader stub") && !language_of_source(file).empty();
}

bool goes_with(const fs::path& file, const std::string& language) {
  if (extension_of(file) == ".h") return is_one_of(language, "c cpp") && file != "testlib.h";
  return language_of_source(file) == language && file.stem().native().ends_with("lib");
}

void add_cms_grader(Draft& draft, const Package& package, const CmsTask& task, const std::string& entry) {
  const std::string language = language_of_source(entry);
  GraderDraft grader;
  for (const auto& [name, path] : task.graders) {
    if (name == entry || goes_with(name, language)) grader.hidden[name] = package.file(path);
  }
  for (const auto& [name, content] : task.attachments) {
    if (is_graders_entry(name) && language_of_source(name) == language) grader.open[entry] = content;
    if (goes_with(name, language)) grader.open[name] = content;
  }
  if (!linker_finds_entry_point(language)) {
    grader.main = entry;
    grader.solution = task.name + extension_of(entry);
  }
  add_grader(draft, language, std::move(grader));
}

// Few tasks say it, and the default has changed over the years.
bool gives_names_of_pipes(Draft& draft, const Package& package, const CmsTask& task) {
  if (task.user_io) return *task.user_io == "fifo_io";
  const bool opens_them = std::ranges::any_of(task.graders, [&](const auto& file) {
    const std::string text = is_graders_entry(file.first) ? read_file(package.file(file.second)) : "";
    return text.find("argv[2]") != std::string::npos || text.find("args[1]") != std::string::npos;
  });
  draft.notes.push_back(
      std::string{"It has no user_io. By the look of its stub, a solution talks to the manager through "} +
      (opens_them ? "two named pipes." : "its standard streams."));
  return opens_them;
}

void add_cms_referee(Draft& draft, const Package& package, const CmsTask& task) {
  const auto& program = task.manager ? task.manager : task.checker;
  if (!program) {
    draft.entry["checker"] = "tokens_by_line";
    return;
  }
  const std::string role = task.manager ? "interactor" : "checker";
  Json& fields = draft.entry[role] = add_program(package, *program, role, "cms", draft);
  if (fields.contains("compiler_options")) fields["compiler_options"] = "-O2 -std=gnu++17 -static";
  fields.update({{"time_limit_cpu", 60}, {"memory_limit_kb", 4 << 20}});
  if (!task.manager) return;
  if (task.processes > most_managed_processes) unsupported("more than 7 processes for one manager");
  fields.update({{"processes", task.processes},
                 {"streams", gives_names_of_pipes(draft, package, task) ? "fifo" : "stdio"}});
}

void add_cms_samples(Draft& draft, const CmsTask& task) {
  for (const auto& [name, input] : task.attachments) {
    const auto answer = task.attachments.find(fs::path{name}.replace_extension(".out"));
    if (name.ends_with(".in") && answer != task.attachments.end())
      draft.samples.push_back({input, answer->second});
  }
  // With a grader, the judge's own samples may hold its secret words.
  const auto samples = std::ranges::find(task.subtasks, "samples", &CmsTask::Subtask::name);
  if (!draft.samples.empty() || draft.entry.contains("graders") || samples == task.subtasks.end()) return;
  for (const std::string& name : samples->tests) draft.samples.push_back(task.tests.at(name));
}

}  // namespace

std::map<std::string, std::set<std::size_t>> add_cms_task(Draft& draft, const Package& package,
                                                          const CmsTask& task) {
  add_cms_referee(draft, package, task);
  for (const auto& [name, path] : task.graders) {
    // A manager's own grader.cpp is the sample one.
    const bool has_stub = task.graders.contains("stub" + extension_of(name));
    if (is_graders_entry(name) && (name.starts_with("stub") || !has_stub))
      add_cms_grader(draft, package, task, name);
  }
  if (task.tests.empty()) bad_package("It has no tests. If the task generates them, do that first.");
  std::map<std::string, std::size_t> numbers;
  for (const auto& [name, files] : task.tests) {
    draft.tests.push_back(files);
    draft.test_names.push_back(name);
    numbers[name] = draft.tests.size();
  }
  std::map<std::string, std::set<std::size_t>> by_subtask;
  std::set<std::string> used;
  std::vector<GroupDraft> groups;
  for (const CmsTask::Subtask& subtask : task.subtasks) {
    std::set<std::size_t>& its = by_subtask[subtask.name];
    for (const std::string& name : subtask.tests) {
      if (!numbers.contains(name))
        bad_package("The subtask " + in_quotes(subtask.name) + " has the test " + in_quotes(name) +
                    ", which is missing. Restore it.");
      its.insert(numbers[name]);
      used.insert(name);
    }
    if (its.empty()) bad_package("The subtask " + in_quotes(subtask.name) + " has no tests. Give it some.");
    groups.push_back(
        {.name = subtask.name, .tests = {its.begin(), its.end()}, .score = subtask.score, .scoring = "min"});
  }
  std::erase_if(numbers, [&](const auto& test) { return groups.empty() || used.contains(test.first); });
  if (!numbers.empty()) {
    GroupDraft& rest = groups.emplace_back(GroupDraft{.name = "in no subtask"});
    for (const auto& [name, number] : numbers) rest.tests.push_back(number);
  }
  if (groups.empty()) draft.entry["total_score"] = task.total_score;
  if (!groups.empty()) set_groups(draft, std::move(groups));
  add_cms_samples(draft, task);
  return by_subtask;
}

void set_cms_limits(Draft& draft, double seconds, double megabytes) {
  draft.entry.update({{"time_limit_cpu", seconds},
                      {"memory_limit_kb", std::llround(megabytes * 1024)},
                      {"compiler_options", "-O2 -std=gnu++20 -static -DEVAL"}});
}

}  // namespace judged::packages
