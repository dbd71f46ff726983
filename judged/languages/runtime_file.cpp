// Reads the YAML files that define languages.
#include "judged/languages/language.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/fields.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "judged/languages/file_walk.hpp"
#include "judged/languages/toolchain.hpp"
#include "model/codec.hpp"
#include "sandbox/wire.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

Words list(Fields& fields, const std::string& key) { return fields.texts(key).value_or(Words{}); }

std::map<fs::path, std::string> secrets_of(const Config& config) {
  const BankPaths& bank = config.bank;
  std::map<fs::path, std::string> secrets;
  for (const fs::path& secret : {bank.problems_file, bank.data_dir, bank.statement_dir, config.state_dir,
                                 config.runs_dir, config.cache_dir, config.file, config.socket.path}) {
    if (!secret.empty()) secrets[fs::weakly_canonical(secret)] = secret;
  }
  if (const fs::path& scratch = config.sandbox.scratch; !scratch.empty())
    secrets[fs::weakly_canonical(scratch) / "judged-runs"] = "TMPDIR";
  return secrets;
}

void add_to_library_path(Words& environment, const std::string& folder) {
  const std::string start = "LD_LIBRARY_PATH=";
  const auto variable =
      std::ranges::find_if(environment, [&](const std::string& each) { return each.starts_with(start); });
  if (variable == environment.end()) return environment.push_back(start + folder);
  *variable += ":" + folder;
}

// Most languages name the same files, which so are read and compiled once.
using KnownCalls = std::map<std::pair<Words, Words>, std::shared_ptr<const CallRules>>;

class LanguageReader {
 public:
  LanguageReader(const Config& config, const LanguageConfig& settings, const fs::path& program,
                 KnownCalls& known_calls, Words& warnings)
      : config_{config},
        settings_{settings},
        known_calls_{known_calls},
        warnings_{warnings},
        program_{program},
        prefix_{prefix_of(program)} {}

  Language read(const std::string& id, Fields& fields, bool for_jobs) {
    environment_ = {"PATH=" + program_.parent_path().string() + ":/usr/bin", "HOME=/workspace", "USER=judged",
                    "LANG=C.UTF-8"};
    Fields tools = fields.section("tools");
    for (const std::string& name : tools.keys()) tool_prefixes_[name] = prefix_of(tools.required_text(name));
    for (std::string& variable : expanded(list(fields, "environment")))
      environment_.push_back(std::move(variable));
    WantedPackages packages = read_packages(id, fields, for_jobs);

    Language language{.id = id,
                      .aliases = list(fields, "aliases"),
                      .display = settings_.display.value_or(fields.required_text("display")),
                      .version_command = expanded(list(fields, "version")),
                      .source_name = fields.required_text("source"),
                      .extensions = list(fields, "extensions"),
                      .on_request = fields.flag("on_request") == true && !config_.languages.contains(id),
                      .for_solutions = fields.flag("for_solutions").value_or(true),
                      .compiler_options = fields.words("compiler_options"),
                      .takes_problem_options =
                          fields.flag("takes_problem_options").value_or(fields.integer("format", 1, 2) == 1),
                      .time_factor = settings_.time_factor.value_or(read_time_factor(fields).value_or(1))};
    if (language.compiler_options)
      language.compiler_options = language.options_for(settings_.compiler_options);

    Fields run = fields.section("run");
    language.run = read_phase("run", run);
    language.run_files = read_files(run);
    language.run_files.packages = std::move(packages);
    language.run_files.is_live = run.flag("live") == true;
    if (language.run_files.is_live && language.for_solutions)
      run.reject("live", "false, unless for_solutions is");
    language.reserved_memory =
        mebibytes(static_cast<std::uint64_t>(run.integer("reserved_mb", 0, 1024).value_or(0)));
    language.preloading = read_preloading(fields.section("preload"));
    Fields compile = fields.section("compile");
    if (compile.has("mounts")) {
      language.compile = read_phase("compile", compile);
      language.compile_files = read_files(compile);
      language.compile_files->largest_copy.reset();
    } else {
      if (run.has("prepare")) run.reject("prepare", "left out, as the compiler has no mounts of its own");
      language.compile = language.run;
      language.compile.command = read_command(compile);
    }
    language.unchecked_compile = expanded(list(compile, "unchecked_command"));
    if (const auto driver = compile.text("driver"))
      language.driver = read_file(config_.runtimes_dir / *driver);
    read_product(compile, language);
    language.apis = read_api_listings(fields.section("apis"));
    Fields sets = fields.section("option_sets");
    for (const std::string& name : sets.keys())
      language.option_sets[name] = sets.words(name).value_or(Words{});

    Fields precompile = compile.section("precompile");
    const Words headers = precompile.words("headers").value_or(Words{});
    language.precompile = {expanded(list(precompile, "command")), {headers.begin(), headers.end()}};
    for (Fields& linker : compile.sections("linkers")) {
      const bool installed = ::access(linker.required_text("program").c_str(), X_OK) == 0;
      if (installed && config_.shortcuts.fast_linker)
        language.linker_options.push_back(linker.required_text("option"));
    }
    if (run.flag("forks") == true && config_.shortcuts.waiting_interpreter) allow_forking(language);
    read_hosts(fields, run, language);

    language.refused_allocations = read_refused_allocations(fields);
    Fields test = fields.section("self_test");
    language.self_test = {test.required_text("source"), test.required_text("input"),
                          test.required_text("output"), test.text("thorough_source").value_or(""),
                          test.words("skim_options").value_or(Words{})};
    for (const Fields* section : {&fields, &run, &compile, &precompile, &test}) section->refuse_unknown();
    return language;
  }

 private:
  static void read_product(Fields& compile, Language& language) {
    const auto archive = compile.text("archive");
    language.product = compile.text("executable");
    language.executable = language.product.has_value();
    if (language.executable && language.compile_files)
      add_to_library_path(language.run.environment, "/workspace/" + std::string{own_libraries_folder});
    if (!language.product) language.product = archive ? archive : compile.text("script");
    language.run_name = archive.value_or(language.source_name);
    language.linked_extensions =
        compile.texts("links").value_or(language.executable ? language.extensions : Words{});
    language.compile_time_factor = read_time_factor(compile).value_or(1);
  }

  static std::vector<Language::RefusedAllocation> read_refused_allocations(Fields& fields) {
    const std::string key = "refused_allocation";
    std::vector<Language::RefusedAllocation> all;
    for (const Fields& each :
         fields.has_section(key) ? std::vector{fields.section(key)} : fields.sections(key)) {
      all.push_back({each.text("signal").value_or(""),
                     static_cast<int>(each.integer("exit_code", 1, 255).value_or(0)),
                     each.texts("lines").value_or(Words{})});
      if (const auto words = each.text("words"); words && !words->empty())
        all.back().lines.push_back(as_pattern(*words) + "*");
      each.refuse_unknown();
    }
    return all;
  }

  WantedPackages read_packages(const std::string& id, Fields& fields, bool for_jobs) {
    const std::string key = "languages." + id + ".";
    const Words named_for_jobs = settings_.job_packages.value_or(Words{});
    if (!fields.has("packages")) {
      if (settings_.packages.empty() && named_for_jobs.empty()) return {};
      throw BadValue{key + (settings_.packages.empty() ? "job_packages" : "packages") +
                     " is set, but this runtime has no section `packages`. Use " + key + "mounts."};
    }
    Fields section = fields.section("packages");
    WantedPackages wanted{read_file(config_.runtimes_dir / section.required_text("finder")),
                          read_command(section)};
    for (const std::string& name : list(section, "always")) wanted.required[name] = "the runtime " + id;
    wanted.optional = list(section, "if_installed");
    for (const std::string& name : settings_.packages) wanted.required[name] = key + "packages";
    Words further = settings_.job_packages.value_or(list(section, "for_jobs"));
    std::erase_if(further, [&](const std::string& name) { return wanted.required.contains(name); });
    if (for_jobs && settings_.job_packages) {
      for (const std::string& name : further) wanted.required[name] = key + "job_packages";
    } else {
      std::ranges::move(further, std::back_inserter(for_jobs ? wanted.optional : wanted.looked_for));
    }
    for (std::string& variable : list(section, "environment")) {
      if (for_jobs || !wanted.required.empty()) environment_.push_back(std::move(variable));
    }
    section.refuse_unknown();
    return wanted;
  }

  static Preloading read_preloading(Fields fields) {
    Preloading preloading;
    for (const std::string& group : list(fields, "standard")) preloading.standard.push_back(split(group));
    Fields parts = fields.section("parts");
    for (const std::string& name : parts.keys()) preloading.parts[name] = parts.words(name).value_or(Words{});
    fields.refuse_unknown();
    return preloading;
  }

  void allow_forking(Language& language) {
    if (!fs::exists(config_.preload_library)) {
      return warnings_.push_back(language.id + " starts afresh for each test, as " +
                                 config_.preload_library.string() + " is missing");
    }
    language.run.forks_at = "/workspace/" + language.source_name;
    language.run_files.written[sandbox::wire::preload_library] = read_file(config_.preload_library);
    language.run_files.written[language.run.forks_at] = "";
    if (!language.compile_files && language.compile.command == language.run.command)
      language.compile.forks_at = language.run.forks_at;
  }

  Language::Phase online(Language::Phase phase, Fields& run, Fields& network, FileList& files) const {
    for (const char* needed : {config_.passt.c_str(), "/dev/net/tun"}) {
      if (!fs::exists(needed))
        throw BadValue{fmt::format(
            "sandbox.evaluator_network needs {}. Install the package passt, and load the module tun.",
            needed)};
    }
    for (std::string& mount : list(network, "mounts")) files.mounts.push_back(std::move(mount));
    supply(files, "/etc/resolv.conf", "network/resolv.conf");
    supply(files, "/etc/hosts", "network/hosts");
    Words rule_files = list(run, "syscalls");
    for (std::string& file : list(network, "syscalls")) rule_files.push_back(std::move(file));
    network.refuse_unknown();
    phase.name += " online";
    phase.calls = calls_named(rule_files);
    phase.uplink = config_.passt;
    return phase;
  }

  // All of a language's hosts stand in the root of its runs, so that one copy serves them.
  void read_hosts(Fields& fields, Fields& run, Language& language) const {
    Fields hosting = fields.section("hosting");
    Fields hosts = fields.section("hosts");
    const auto folder = hosting.text("folder");
    const Words command = expanded(list(hosting, "command"));
    const Words variables = list(hosting, "environment");
    hosting.refuse_unknown();
    if (folder) supply(language.run_files, "/judged", *folder);
    for (const std::string& name : hosts.keys()) {
      if (!folder || command.empty()) fields.reject("hosting", "a folder and a command");
      Fields host = hosts.section(name);
      Language::Phase phase{"host " + name, command, language.run.environment, language.run.calls};
      for (const Words& more :
           {variables, list(host, "environment"), Words{"JUDGED_HOST=" + host.required_text("module")}})
        phase.environment.insert(phase.environment.end(), more.begin(), more.end());
      phase.checked_by = host.choice("checked_by", hosts.keys()).value_or("");
      phase.prepared_by = host.choice("prepared_by", hosts.keys()).value_or("");
      Fields network = host.section("network");
      host.refuse_unknown();
      if (host.has("network") && config_.evaluator_network)
        language.hosts[name + " online"] = online(phase, run, network, language.run_files);
      if (!language.run.forks_at.empty()) phase.forks_at = command.back();
      language.hosts[name] = std::move(phase);
    }
  }

  Words with_program(Words words) const {
    for (std::string& word : words) {
      word = replace_all(std::move(word), "{program}", program_.string());
      for (const auto& [name, prefix] : tool_prefixes_)
        word = replace_all(std::move(word), fmt::format("{{{}}}", name), prefix);
    }
    return words;
  }

  Words expanded(Words words) const {
    for (std::string& word : words) word = replace_all(std::move(word), "{prefix}", prefix_.string());
    return with_program(std::move(words));
  }

  Words read_command(Fields& fields) const {
    Words command = expanded(list(fields, "command"));
    if (command.empty()) fields.reject("command", "a list of arguments");
    return command;
  }

  Language::Phase read_phase(std::string name, Fields& fields) const {
    return {.name = std::move(name),
            .command = read_command(fields),
            .environment = environment_,
            .calls = calls_named(list(fields, "syscalls"), list(fields, "pretend")),
            .prepare = expanded(list(fields, "prepare"))};
  }

  std::shared_ptr<const CallRules> calls_named(const Words& files, const Words& pretended = {}) const {
    std::shared_ptr<const CallRules>& known = known_calls_[{files, pretended}];
    return known ? known : known = std::make_shared<CallRules>(config_.runtimes_dir, files, pretended);
  }

  FileList read_files(Fields& fields) const {
    FileList files{.mounts = with_program(list(fields, "mounts")),
                   .leave_out = with_program(list(fields, "leave_out")),
                   .required = settings_.mounts,
                   .program = program_,
                   .secrets = secrets_of(config_),
                   .largest_copy = config_.largest_copy};
    for (Fields& question : fields.sections("ask")) {
      files.questions.push_back({read_command(question), question.flag("with_folder") == true});
      question.refuse_unknown();
    }
    if (const auto folder = fields.text("folder")) supply(files, "/judged", *folder);
    Fields own = fields.section("files");
    for (const std::string& name : own.keys())
      files.written[std::string{runtime_folder} + name] = expanded({own.required_text(name)})[0];
    return files;
  }

  void supply(FileList& files, const fs::path& place, const fs::path& within_runtimes) const {
    sandbox::RootPlan plan;
    const fs::path source = plan.add(fs::canonical(config_.runtimes_dir / within_runtimes));
    refuse_to_show_secrets(files, plan);
    files.supplied[place] = std::make_shared<Fd>(open_file(source, O_PATH));
  }

  const Config& config_;
  const LanguageConfig& settings_;
  KnownCalls& known_calls_;
  Words& warnings_;
  fs::path program_;
  fs::path prefix_;
  std::map<std::string, std::string> tool_prefixes_;
  Words environment_;
};

void add_language(const fs::path& file, const Config& config, Languages& languages,
                  std::set<std::string>& seen, KnownCalls& calls, Words& warnings) {
  Fields fields = Fields::from_file(file);
  if (!fields.integer("format", 1, 2)) fields.reject("format", "1 or 2");
  const std::string id = fields.required_text("id");
  seen.insert(id);
  const auto configured = config.languages.find(id);
  const LanguageConfig settings =
      configured == config.languages.end() ? LanguageConfig{} : configured->second;
  const std::string program = settings.program.value_or(fields.required_text("program"));
  const std::string package = fields.required_text("package");
  if (!settings.enabled) return;
  const bool has_program = ::access(program.c_str(), X_OK) == 0;
  if (!has_program && settings.program)
    throw BadValue{fmt::format("languages.{}.program names {}, which is no program", id, program)};
  Words needed = list(fields, "needs");
  Fields tools = fields.section("tools");
  for (const std::string& name : tools.keys()) needed.push_back(tools.required_text(name));
  std::erase_if(needed, [](const std::string& path) { return fs::exists(path); });
  if (!has_program || !needed.empty()) {
    std::string note = fmt::format("the language {} is off, as {} is missing; install the package {}", id,
                                   has_program ? needed[0] : program, package);
    return fields.flag("on_request") == true ? log::info(note) : warnings.push_back(std::move(note));
  }
  for (const std::string& mount : settings.mounts) {
    if (!fs::exists(mount))
      throw BadValue{fmt::format("languages.{}.mounts names {}, which does not exist", id, mount)};
  }
  Language& language = languages[id] =
      LanguageReader{config, settings, program, calls, warnings}.read(id, fields, false);
  if (language.run_files.packages.looked_for.empty()) return;
  Words repeated;
  language.for_jobs = std::make_shared<Language>(
      LanguageReader{config, settings, program, calls, repeated}.read(id, fields, true));
  language.for_jobs->without_job_packages = &language;
}

}  // namespace

Languages load_languages(const Config& config, std::vector<std::string>& warnings) {
  if (!is_directory(config.runtimes_dir)) {
    throw BadValue{"there are no runtimes in " + config.runtimes_dir.string() + "; set paths.runtimes_dir"};
  }
  Languages languages;
  std::set<std::string> seen;
  KnownCalls calls;
  for (const auto& entry : fs::directory_iterator{config.runtimes_dir}) {
    const fs::path& file = entry.path();
    try {
      if (file.extension() == ".yaml") add_language(file, config, languages, seen, calls, warnings);
    } catch (const std::exception& error) {
      throw BadValue{"runtime " + file.stem().string() + ": " + error.what()};
    }
  }
  for (const auto& [id, settings] : config.languages) {
    if (!seen.contains(id))
      warnings.push_back("unknown config key languages." + id + " is ignored: there is no such runtime");
  }
  if (languages.empty()) throw BadValue{"no language is available; install g++ or python3"};
  return languages;
}

}  // namespace judged
