#pragma once

#include <array>

#include "base/units.hpp"
#include "model/source.hpp"

// A submission of Judge0's, as values. The members have the names of its attributes.
namespace judged::gateway::judge0 {

// Each has its id as its value.
enum class Status {
  in_queue = 1,
  processing,
  accepted,
  wrong_answer,
  time_limit_exceeded,
  compilation_error,
  sigsegv,
  sigxfsz,
  sigfpe,
  sigabrt,
  nonzero_exit_code,
  other_runtime_error,
  internal_error,
  exec_format_error,
};

inline constexpr std::array status_descriptions{
    "In Queue",
    "Processing",
    "Accepted",
    "Wrong Answer",
    "Time Limit Exceeded",
    "Compilation Error",
    "Runtime Error (SIGSEGV)",
    "Runtime Error (SIGXFSZ)",
    "Runtime Error (SIGFPE)",
    "Runtime Error (SIGABRT)",
    "Runtime Error (NZEC)",
    "Runtime Error (Other)",
    "Internal Error",
    "Exec Format Error",
};

// A runtime under one of its ids.
struct Language {
  int id{};
  std::string name;
  std::string source_file;
  std::string runtime;
  std::optional<Words> options;  // the compiler's, which the caller's follow
};

// In seconds, in kibibytes, or counts.
struct Numbers {
  double cpu_time_limit{};
  double cpu_extra_time{};
  double wall_time_limit{};
  double memory_limit{};
  double stack_limit{};
  double max_processes_and_or_threads{};
  double max_file_size{};
  double number_of_runs{};
};

struct Submission {
  using Text = std::optional<std::string>;

  std::string token;
  Micros created_at{};
  Language language;
  Text source_code;
  Text input;  // stdin
  Text expected_output;
  Text additional_files;  // a zip
  Text compiler_options;
  Text command_line_arguments;
  Text callback_url;
  Numbers numbers;
  bool redirect_stderr_to_stdout{};
  bool enable_network{};
  bool enable_per_process_and_thread_time_limit{};
  bool enable_per_process_and_thread_memory_limit{};
};

struct Measurements {
  Micros time{};
  Micros wall_time{};
  Bytes memory{};
  int exit_code{};
  int exit_signal{};  // 0 if there was none
};

struct Outcome {
  Status status{Status::in_queue};
  std::string message;
  std::string compile_output;
  std::string output;
  std::string errors;
  std::optional<Measurements> run;
};

// The attributes that a caller gives, by their kind. Reading, storing and /config_info all go by these.

struct NumberAttribute {
  enum class Kind { seconds, kibibytes, count };  // a count is above 0

  const char* name;
  double Numbers::*member;
  Kind kind;
  double default_value;
  int least;
};

inline constexpr std::array<NumberAttribute, 8> number_attributes{{
    {"cpu_time_limit", &Numbers::cpu_time_limit, NumberAttribute::Kind::seconds, 5, 0},
    {"cpu_extra_time", &Numbers::cpu_extra_time, NumberAttribute::Kind::seconds, 1, 0},
    {"wall_time_limit", &Numbers::wall_time_limit, NumberAttribute::Kind::seconds, 10, 1},
    {"memory_limit", &Numbers::memory_limit, NumberAttribute::Kind::kibibytes, 128'000, 2048},
    {"stack_limit", &Numbers::stack_limit, NumberAttribute::Kind::kibibytes, 64'000, 0},
    {"max_processes_and_or_threads", &Numbers::max_processes_and_or_threads, NumberAttribute::Kind::count, 60,
     1},
    {"max_file_size", &Numbers::max_file_size, NumberAttribute::Kind::kibibytes, 1024, 0},
    {"number_of_runs", &Numbers::number_of_runs, NumberAttribute::Kind::count, 1, 1},
}};

struct TextAttribute {
  enum class Base64 { never, on_request, always };

  const char* name;
  Submission::Text Submission::*member;
  Base64 base64;
};

inline constexpr std::array<TextAttribute, 7> text_attributes{{
    {"source_code", &Submission::source_code, TextAttribute::Base64::on_request},
    {"stdin", &Submission::input, TextAttribute::Base64::on_request},
    {"expected_output", &Submission::expected_output, TextAttribute::Base64::on_request},
    {"additional_files", &Submission::additional_files, TextAttribute::Base64::always},
    {"compiler_options", &Submission::compiler_options, TextAttribute::Base64::never},
    {"command_line_arguments", &Submission::command_line_arguments, TextAttribute::Base64::never},
    {"callback_url", &Submission::callback_url, TextAttribute::Base64::never},
}};

struct FlagAttribute {
  const char* name;
  bool Submission::*member;
};

inline constexpr std::array<FlagAttribute, 4> flag_attributes{{
    {"redirect_stderr_to_stdout", &Submission::redirect_stderr_to_stdout},
    {"enable_network", &Submission::enable_network},
    {"enable_per_process_and_thread_time_limit", &Submission::enable_per_process_and_thread_time_limit},
    {"enable_per_process_and_thread_memory_limit", &Submission::enable_per_process_and_thread_memory_limit},
}};

}  // namespace judged::gateway::judge0
