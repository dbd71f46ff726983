#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judged/config/bank_paths.hpp"
#include "judged/config/pattern.hpp"
#include "judged/host/accounts.hpp"
#include "model/verdict.hpp"
#include "sandbox/pool.hpp"

namespace judged {

struct Flags {
  std::optional<std::string> config, bank, state, socket, cgroup, isolation;
  std::optional<int> workers;
};

struct SocketConfig {
  std::filesystem::path path;
  std::optional<gid_t> group, service_group, admin_group;
  uid_t admin{};  // besides root: whoever started the daemon
};

struct LanguageConfig {
  bool enabled{true};
  std::optional<std::string> display;
  std::optional<std::string> program;
  std::optional<std::vector<std::string>> compiler_options;
  std::optional<double> time_factor;
  std::vector<std::string> mounts;
  std::vector<std::string> packages;                     // for every program
  std::optional<std::vector<std::string>> job_packages;  // besides, for a source that asks for them
};

class Fields;
std::optional<double> read_time_factor(Fields& language);

struct CompileLimits {
  Micros cpu{std::chrono::seconds{10}};
  Bytes memory{mebibytes(1024)};
  Bytes binary{mebibytes(128)};
  // Unless the config sets them, these two grow with a problem's memory limit.
  bool memory_is_set{};
  bool binary_is_set{};
};

// None of them may change a verdict. A budget of 0 switches its cache off.
struct Shortcuts {
  bool waiting_interpreter{true};
  bool fast_linker{true};
  Bytes header_cache{mebibytes(1024)};
  Bytes program_cache{mebibytes(128)};
  Bytes input_cache{mebibytes(128)};
};

struct Config {
  std::filesystem::path file;  // empty if there is none
  std::map<std::string, std::string> server;
  SocketConfig socket;

  BankPaths bank;
  std::filesystem::path state_dir, runs_dir, cache_dir, runtimes_dir;
  std::filesystem::path preload_library;

  int workers{};
  Micros batch_timeout{std::chrono::seconds{45}};
  int max_queue{1024};
  CompileLimits compile;
  Shortcuts shortcuts;

  std::map<std::string, int> max_submits{{"iterative", 3}, {"one-shot", 1}};  // by mode
  int reminder_threshold{10};
  int ie_retries{2};
  std::vector<Verdict> failure_priority{Verdict::IE,  Verdict::RE, Verdict::MLE, Verdict::TLE,
                                        Verdict::OLE, Verdict::WA, Verdict::PE};
  Pattern file_io_pattern{R"(\b(freopen|fopen|w?[io]?fstream)\b|\bopen\s*\(\s*[rf]?["'](?!/dev/))"};
  bool require_run_token{};
  Bytes daily_storage{mebibytes(4096)};  // for each ordinary user
  Bytes max_stored_sources{mebibytes(16384)};

  std::map<std::string, LanguageConfig> languages;
  sandbox::Pool::Options sandbox;
  Bytes largest_copy{mebibytes(512)};  // of one of a runtime's mounts
  bool evaluator_network{};
  bool accepts_shared_files{};  // between hidden runs and run_test, as at `landlock`
  std::filesystem::path passt{"/usr/bin/passt"};
  std::vector<std::string> llm_models;
  std::optional<Account> user;
  std::string locale{"zh"};
  std::optional<std::string> statement_header;

  std::vector<std::string> warnings;

  bool offers_run_test() const {
    return sandbox.isolation != sandbox::Isolation::landlock || accepts_shared_files;
  }
  std::filesystem::path ledger_file() const { return state_dir / "ledger.sqlite3"; }
};

// A flag beats a variable, which beats the config file, which beats the default. Throws BadValue.
Config load_config(const Flags& flags);

}  // namespace judged
