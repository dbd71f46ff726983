#include "judged/config/config.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/fields.hpp"
#include "base/text.hpp"
#include "judged/host/cores.hpp"
#include "protocol/default_paths.hpp"
#include "protocol/limits.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

constexpr int max_workers = 256;

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>{value} : std::nullopt;
}

// Installed and in a build folder the program's files lie in ../share; beside a checkout, in the checkout.
fs::path bundled_runtimes(const fs::path& bin) {
  const fs::path in_checkout = bin.parent_path().parent_path() / "runtimes";
  const fs::path installed = bin.parent_path() / "share/judged/runtimes";
  return !fs::exists(installed) && fs::exists(in_checkout) ? in_checkout : installed;
}

class ConfigReader {
 public:
  ConfigReader(const Flags& flags, Config& config) : flags_{flags}, config_{config} {}

  void read(Fields root) {
    within(root, "server", &ConfigReader::read_server);
    within(root, "socket", &ConfigReader::read_socket);
    within(root, "paths", &ConfigReader::read_paths);
    const Cores cores = usable_cores();
    config_.workers = cores.physical;
    // That name's configs were written for Judge0, whose workers were not pinned to cores.
    within(root, "judge0", &ConfigReader::read_judge);
    config_.workers = std::min(config_.workers, cores.physical);
    within(root, "judge", &ConfigReader::read_judge);
    config_.workers = flags_.workers.value_or(config_.workers);
    within(root, "constraints", &ConfigReader::read_constraints);
    within(root, "languages", &ConfigReader::read_languages);
    within(root, "sandbox", &ConfigReader::read_sandbox);
    within(root, "shortcuts", &ConfigReader::read_shortcuts);
    within(root, "llm", &ConfigReader::read_llm);

    if (const auto user = root.text("user")) {
      config_.user = find_user(*user);
      if (!config_.user) root.reject("user", "a user of this machine");
      if (::geteuid() != 0 && config_.user->uid != ::geteuid())
        root.reject("user", "left out, as only root can become another user");
    }
    config_.locale = lower_case(root.text("locale").value_or(config_.locale));
    if (config_.locale != "zh" && config_.locale != "en") root.reject("locale", "zh or en");
    config_.statement_header = root.text("statement_header");
    warn_of_unknown(root);
  }

 private:
  void within(Fields& parent, const std::string& key, void (ConfigReader::*read_section)(Fields&)) {
    Fields section = parent.section(key);
    (this->*read_section)(section);
    warn_of_unknown(section);
  }

  void warn_of_unknown(const Fields& fields) {
    for (const auto& [key, meant] : fields.unknown()) {
      config_.warnings.push_back("unknown config key " + key + " is ignored" +
                                 (meant.empty() ? "" : "; did you mean " + meant + "?"));
    }
  }

  fs::path from_config_file(const std::string& path) const {
    return fs::absolute(config_.file.parent_path() / path).lexically_normal();
  }

  fs::path path(Fields& fields, const std::string& key, const std::optional<std::string>& overriding,
                const fs::path& otherwise) const {
    const auto configured = fields.text(key);
    if (configured && configured->empty()) fields.reject(key, "a path");
    if (overriding) return fs::absolute(*overriding).lexically_normal();
    if (!configured && otherwise.empty())
      throw BadValue{
          "HOME is not set, so the bank, the state and the socket have no default. Set it, or give --bank, "
          "--state and --socket."};
    return configured ? from_config_file(*configured) : otherwise;
  }

  // A flag that names the folder beats whatever else names something in it.
  fs::path path_in(const fs::path& folder, bool folder_by_flag, const char* name, Fields& fields,
                   const std::string& key, const char* variable_name) const {
    fs::path named = path(fields, key, variable(variable_name), folder / name);
    if (!folder_by_flag || named == folder / name) return named;
    config_.warnings.push_back(key + " (" + named.string() + ") is ignored, as a flag names " +
                               folder.string());
    return folder / name;
  }

  static void read_count(Fields& fields, const std::string& key, int& into, int least, int most) {
    into = static_cast<int>(fields.integer(key, least, most).value_or(into));
  }

  static void read_megabytes(Fields& fields, const std::string& key, Bytes& into, int least) {
    if (const auto count = fields.integer(key, least, 1 << 20))
      into = mebibytes(static_cast<std::uint64_t>(*count));
  }

  static void read_seconds(Fields& fields, const std::string& key, Micros& into) {
    if (const auto seconds = fields.number(key, 0.001, 86400)) into = from_seconds(*seconds);
  }

  static std::optional<gid_t> read_group(Fields& fields, const std::string& key) {
    const auto name = fields.text(key);
    if (!name) return std::nullopt;
    if (const auto group = find_group(*name)) return group;
    fields.reject(key, "a group of this machine (groupadd makes one)");
  }

  void read_server(Fields& fields) {
    for (const char* key : {"name", "version", "instructions"}) {
      if (auto value = fields.text(key)) config_.server[key] = std::move(*value);
    }
  }

  void read_socket(Fields& fields) {
    config_.socket = {.path = path(fields, "path", flags_.socket ? flags_.socket : variable("JUDGED_SOCKET"),
                                   protocol::socket_to_listen_on()),
                      .group = read_group(fields, "group"),
                      .service_group = read_group(fields, "service_group"),
                      .admin_group = read_group(fields, "admin_group"),
                      .admin = ::geteuid()};
  }

  void read_paths(Fields& fields) {
    const fs::path bank = path(fields, "bank", flags_.bank, protocol::default_bank());
    const fs::path state = config_.state_dir = path(fields, "state", flags_.state, protocol::default_state());
    const bool bank_flag = flags_.bank.has_value();
    const bool state_flag = flags_.state.has_value();
    config_.bank = {
        path_in(bank, bank_flag, "problems.json", fields, "problems_file", "JUDGE0_PROBLEMS_FILE"),
        path_in(bank, bank_flag, "statement", fields, "statement_dir", "JUDGE0_STATEMENT_DIR"),
        path_in(bank, bank_flag, "data", fields, "data_dir", "JUDGE0_DATA_DIR")};
    config_.runs_dir = path_in(state, state_flag, "runs", fields, "runs_dir", "JUDGE0_RUNS_DIR");
    config_.cache_dir = path_in(state, state_flag, "cache", fields, "cache_dir", "JUDGE0_CACHE_DIR");
    const fs::path bin = fs::read_symlink("/proc/self/exe").parent_path();
    config_.runtimes_dir = path(fields, "runtimes_dir", std::nullopt, bundled_runtimes(bin));
    config_.sandbox.launcher = bin / "judged-launcher";
    config_.preload_library = bin.parent_path() / "lib/judged/judged-preload.so";
  }

  void read_judge(Fields& fields) {
    read_count(fields, "max_workers", config_.workers, 1, max_workers);
    read_seconds(fields, "batch_timeout_seconds", config_.batch_timeout);
    read_count(fields, "max_queue", config_.max_queue, 1, 1'000'000);
    read_seconds(fields, "compile_cpu_seconds", config_.compile.cpu);
    read_megabytes(fields, "compile_memory_mb", config_.compile.memory, 32);
    read_megabytes(fields, "compile_binary_mb", config_.compile.binary, 1);
    config_.compile.memory_is_set = fields.has("compile_memory_mb");
    config_.compile.binary_is_set = fields.has("compile_binary_mb");
  }

  void read_constraints(Fields& fields) {
    within(fields, "max_submits", &ConfigReader::read_max_submits);
    read_count(fields, "run_test_reminder_threshold", config_.reminder_threshold, 1, INT32_MAX);
    read_count(fields, "ie_retries", config_.ie_retries, 0, 100);
    read_megabytes(fields, "max_stored_mb_per_day", config_.daily_storage, 1);
    read_megabytes(fields, "max_stored_sources_mb", config_.max_stored_sources, 2);
    config_.require_run_token = fields.flag("require_run_token").value_or(false);

    if (const auto pattern = fields.text("file_io_pattern")) {
      try {
        config_.file_io_pattern = Pattern{*pattern};
      } catch (const std::runtime_error&) {
        fields.reject("file_io_pattern", "a regular expression");
      }
    }

    const auto names = fields.words("failure_priority", ", \t\r\n").value_or(std::vector<std::string>{});
    auto& order = config_.failure_priority;
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
      const auto status = parse_verdict(*name);
      if (status == Verdict::CE) continue;  // it has no points to outrank
      const auto place = std::ranges::find(order, status);
      if (place == order.end())
        fields.reject("failure_priority", "a list from IE, RE, MLE, TLE, OLE, WA and PE");
      std::rotate(order.begin(), place, place + 1);
    }
  }

  void read_max_submits(Fields& fields) {
    for (auto& [mode, count] : config_.max_submits) read_count(fields, mode, count, 1, INT32_MAX);
  }

  void read_languages(Fields& languages) {
    for (const std::string& id : languages.keys()) {
      Fields fields = languages.section(id);
      LanguageConfig& language = config_.languages[id];
      language.enabled = fields.flag("enabled").value_or(true);
      language.display = fields.text("display");
      language.compiler_options = fields.words("compiler_options");
      language.time_factor = read_time_factor(fields);
      if (const auto program = fields.text("program")) language.program = from_config_file(*program);
      for (const std::string& mount : fields.texts("mounts").value_or(std::vector<std::string>{})) {
        language.mounts.push_back(from_config_file(mount));
      }
      language.packages = read_packages(fields, "packages").value_or(Words{});
      language.job_packages = read_packages(fields, "job_packages");
      warn_of_unknown(fields);
    }
  }

  static std::optional<Words> read_packages(Fields& fields, const std::string& key) {
    constexpr std::size_t most_packages = 64;
    const auto is_name = [](const std::string& name) {
      return !name.empty() &&
             std::ranges::all_of(name, [](unsigned char each) { return std::isalnum(each) || each == '_'; });
    };
    auto names = fields.texts(key);
    if (names && (names->size() > most_packages || !std::ranges::all_of(*names, is_name)))
      fields.reject(key, "at most 64 names as programs import them, such as [numpy, sklearn]");
    return names;
  }

  void read_sandbox(Fields& fields) {
    read_megabytes(fields, "largest_copy_mb", config_.largest_copy, 1);
    sandbox::Pool::Options& options = config_.sandbox;
    options.first_uid =
        static_cast<unsigned>(fields.integer("first_uid", 1000, 2'000'000'000).value_or(options.first_uid));
    read_count(fields, "max_processes", options.max_processes, 8, 4096);
    config_.evaluator_network = fields.flag("evaluator_network").value_or(false);
    config_.passt = path(fields, "passt", std::nullopt, config_.passt);
    options.use_memory_peak = fields.flag("use_memory_peak").value_or(true);
    if (flags_.cgroup) options.cgroup = fs::absolute(*flags_.cgroup);
    read_isolation(fields);
  }

  void read_isolation(Fields& fields) {
    using sandbox::Isolation;
    sandbox::Pool::Options& options = config_.sandbox;
    const std::string configured =
        lower_case(fields.text("isolation").value_or(::geteuid() == 0 ? "full" : "user"));
    const auto* name = std::ranges::find(sandbox::isolation_names, flags_.isolation.value_or(configured));
    if (name == sandbox::isolation_names.end()) fields.reject("isolation", "full, user or landlock");
    options.isolation = static_cast<Isolation>(name - sandbox::isolation_names.begin());
    config_.accepts_shared_files = fields.flag("accept_shared_files").value_or(false);
    if (options.isolation != Isolation::landlock) return;
    options.scratch = fs::absolute(variable("TMPDIR").value_or("/tmp"));
    if (config_.evaluator_network)
      fields.reject("evaluator_network",
                    "false at the isolation level landlock, which has no network namespace");
    if (flags_.cgroup) throw BadValue{"the isolation level landlock uses no cgroup. Leave out --cgroup."};
  }

  void read_llm(Fields& fields) {
    config_.llm_models = fields.words("models", ", ").value_or(config_.llm_models);
  }

  void read_shortcuts(Fields& fields) {
    Shortcuts& shortcuts = config_.shortcuts;
    config_.sandbox.spare_slots = static_cast<std::size_t>(
        fields.integer("spare_sandboxes", 0, 64).value_or(config_.sandbox.spare_slots));
    shortcuts.waiting_interpreter = fields.flag("waiting_interpreter").value_or(true);
    shortcuts.fast_linker = fields.flag("fast_linker").value_or(true);
    read_megabytes(fields, "header_cache_mb", shortcuts.header_cache, 0);
    read_megabytes(fields, "program_cache_mb", shortcuts.program_cache, 0);
    read_megabytes(fields, "input_cache_mb", shortcuts.input_cache, 0);
  }

  const Flags& flags_;
  Config& config_;
};

}  // namespace

std::optional<double> read_time_factor(Fields& language) { return language.number("time_factor", 0.1, 100); }

Config load_config(const Flags& flags) {
  Config config;
  if (flags.workers && (*flags.workers < 1 || *flags.workers > max_workers)) {
    throw BadValue{"--workers must be from 1 to " + std::to_string(max_workers)};
  }
  if (const auto file = flags.config ? flags.config : variable("JUDGE0_CONFIG_FILE"))
    config.file = fs::absolute(*file);
  if (std::error_code absent; std::filesystem::file_size(config.file, absent) > mebibytes(1).count && !absent)
    throw BadValue{config.file.string() + " is over the limit of 1 MiB. Is it the right file?"};
  Fields root = config.file.empty() ? Fields{} : Fields::from_file(config.file);
  try {
    ConfigReader{flags, config}.read(std::move(root));
  } catch (const BadValue& error) {
    throw BadValue{(config.file.empty() ? "" : config.file.string() + ": ") + error.what()};
  }
  return config;
}

}  // namespace judged
