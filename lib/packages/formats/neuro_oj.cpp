#include "packages/formats/neuro_oj.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/formats/format.hpp"
#include "packages/formats/settings.hpp"
#include "packages/interruption.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_neuro_files = 1000;
constexpr std::uintmax_t max_neuro_file_bytes = 64U << 20U;
constexpr std::uintmax_t max_neuro_bytes = 512U << 20U;

Fields read_neuro_manifest(const Package& package, SettingsFiles& files) {
  try {
    Json values = parse_document(package.text("problem.json"));
    if (!values.is_object()) throw BadJson{"it is not an object"};
    Fields manifest = files.add("problem.json", std::move(values));
    manifest.ignore("difficulty type number tags description");
    if (!manifest.integer("format_version", 1, 3)) manifest.reject("format_version", "1");
    if (manifest.text("kind").value_or("ai") != "ai")
      manifest.reject("kind", "ai, the kind with an evaluator");
    return manifest;
  } catch (const BadJson& error) {
    bad_package(std::string{"problem.json cannot be read: "} + error.what() + ". Correct it.");
  }
}

void add_evaluator_files(const Package& package, Draft& draft) {
  std::uintmax_t total = 0;
  std::size_t entries = 0;
  for (std::vector<fs::path> pending = package.list(""); !pending.empty();) {
    check_for_stop();
    const fs::path path = std::move(pending.back());
    pending.pop_back();
    const std::string name = package.shown(path);
    if (++entries > max_neuro_files) bad_package("It has more than 1,000 files and folders. Keep fewer.");
    if (fs::is_directory(path)) {
      std::ranges::copy(package.list(path), std::back_inserter(pending));
    } else if (name != "problem.json" && name != "statement.md") {
      const fs::path file = package.file(path);
      if (fs::file_size(file) > max_neuro_file_bytes) bad_package(name + " has more than 64 MiB. Split it.");
      if ((total += fs::file_size(file)) > max_neuro_bytes)
        bad_package("Its files have more than 512 MiB. Remove some.");
      draft.files["evaluator/" + name] = file;
    }
  }
}

// The command is never run: it only names the script and its arguments.
Json script_of_command(const Fields& settings, const Package& package) {
  const std::string command = settings.text("command").value_or("python3 /workspace/evaluate.py");
  Words words = split(command);
  if (words.size() > 1 && words[1] == "-u") words.erase(words.begin() + 1);
  const fs::path script = words.size() < 2 ? "" : ("/workspace" / fs::path{words[1]}).lexically_normal();
  if (script.parent_path() != "/workspace" || script.extension() != ".py" ||
      !fs::path{words[0]}.filename().native().starts_with("python") ||
      command.find_first_of("\"'\\|&;<>$`") != std::string::npos) {
    unsupported("the evaluator's command " + in_quotes(command),
                "Give python3, a script at the top of the package, and plain arguments.");
  }
  package.file(script.filename());
  Json evaluator{{"source", "evaluator/" + script.filename().string()}};
  if (words.size() > 2) evaluator["args"] = Words{words.begin() + 2, words.end()};
  return evaluator;
}

void add_llm_budget(const Fields& llm, Json& evaluator) {
  Json& budget = evaluator["llm"] = Json::object();
  if (const auto calls = llm.integer("max_calls", 0, 1'000'000)) budget["max_calls"] = *calls;
  if (const auto tokens = llm.integer("max_tokens", 0, 1'000'000'000'000)) budget["max_tokens"] = *tokens;
  if (const auto model = llm.text("model")) budget["models"] = Words{*model};
  if (const auto provider = llm.text("provider_id"))
    evaluator["environment"]["NOJ_LLM_PROVIDER_ID"] = *provider;
}

void add_neuro_runtime(const Fields& manifest, const Package& package, Draft& draft) {
  const auto limit = [&](const std::string& side, const std::string& key, std::int64_t most,
                         std::int64_t otherwise) {
    const auto stated = manifest.section("runtime_config").section(side).integer(key, 1, most);
    if (!stated)
      draft.notes.push_back("It has no " + side + "." + key + ", so " + std::to_string(otherwise) +
                            " is assumed.");
    return stated.value_or(otherwise);
  };
  const Fields settings = manifest.section("runtime_config").section("evaluator");
  settings.ignore_if("image", {"noj-evaluator-python"});
  const Fields solution = manifest.section("runtime_config").section("solution");
  solution.ignore_if("image", {"noj-solution-python"});
  solution.ignore("entry");  // Neuro OJ no longer reads it
  Json evaluator = script_of_command(settings, package);
  evaluator["time_limit_wall"] =
      static_cast<double>(limit("evaluator", "time_limit_ms", 86'400'000, 60'000)) / 1000;
  evaluator["memory_limit_kb"] = 1024 * limit("evaluator", "memory_limit_mb", 1 << 19, 512);
  const std::int64_t call_timeout = limit("solution", "call_timeout_ms", 3'600'000, 5000);
  evaluator["call_timeout_ms"] = call_timeout;
  if (settings.section("network").flag("enabled").value_or(false)) evaluator["network"] = true;
  if (manifest.has("llm")) add_llm_budget(manifest.section("llm"), evaluator);

  const std::string starter = manifest.text("template").value_or("template.py");
  if (draft.files.contains("evaluator/" + starter) && starter.find('/') == std::string::npos &&
      evaluator["source"] != "evaluator/" + starter) {
    evaluator["template"] = "evaluator/" + starter;
  } else if (manifest.has("template") && starter != "template.py") {
    manifest.reject("template", "the name of a file at the top of the package, other than the evaluator");
  }
  const double seconds = std::max(0.01, static_cast<double>(call_timeout) / 1000);
  draft.entry.update({{"io_mode", "function"},
                      {"time_limit_cpu", seconds},
                      {"time_limit_wall", seconds},
                      {"memory_limit_kb", 1024 * limit("solution", "memory_limit_mb", 1 << 19, 512)},
                      {"total_score", 100},
                      {"evaluator", std::move(evaluator)}});
}

void read_neuro_package(const Package& package, const DraftSink& sink) {
  SettingsFiles files{package};
  const Fields manifest = read_neuro_manifest(package, files);
  Draft draft{.id = package.name};
  const std::string title{trim(manifest.text("title").value_or(""))};
  if (title.empty()) manifest.reject("title", "the problem's name");
  draft.entry["name"] = title;
  add_evaluator_files(package, draft);
  add_neuro_runtime(manifest, package, draft);
  for (const Fields& sample : manifest.sections("samples"))
    draft.samples.push_back({sample.text("input").value_or(""), sample.text("output").value_or("")});

  if (package.has("statement.md")) {
    set_statement(draft, read_statement(draft, package, "statement.md"), samples_section(draft.samples));
  } else if (const auto description = manifest.text("description");
             description && !trim(*description).empty()) {
    set_statement(draft, {title, *description}, samples_section(draft.samples));
  } else {
    manifest.reject("description", "the statement there, or in statement.md");
  }
  add_public_files(draft, package, {.figure_folders = {""}});
  draft.notes.emplace_back(
      "It does not state its full marks, so 100 is assumed. If its evaluator gives fewer, set total_score.");
  files.name_unread(draft.notes);
  sink(std::move(draft));
}

bool is_neuro_package(const fs::path& path) {
  const Package package{path};
  if (!package.has("problem.json")) return false;
  if (package.has("evaluate.py")) return true;
  // Other judges use that name too.
  std::error_code ignored;
  const fs::path manifest = path / "problem.json";
  return fs::is_regular_file(fs::symlink_status(manifest)) &&
         fs::file_size(manifest, ignored) < (1U << 20U) &&
         read_file(manifest).find("\"format_version\"") != std::string::npos;
}

}  // namespace

Draft read_neuro_task(const Package& package, Json runtime_config) {
  Draft draft{.id = package.name};
  add_evaluator_files(package, draft);
  SettingsFiles files{package};
  add_neuro_runtime(files.add("problem.json", {{"runtime_config", std::move(runtime_config)}}), package,
                    draft);
  draft.entry["evaluator"].erase("template");
  return draft;
}

Format neuro_oj_format() { return {neuro_oj_format_name, is_neuro_package, read_neuro_package}; }

}  // namespace judged::packages
