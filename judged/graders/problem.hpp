#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "judged/graders/compare.hpp"
#include "judged/languages/language.hpp"
#include "model/source.hpp"

namespace judged {

// What may differ from test to test.
struct TestRules {
  Limits limits;
  Comparison comparison;
  std::optional<Words> checker_args;

  bool operator==(const TestRules&) const = default;
};

struct Test {
  std::string input;   // file names in the problem's data folder
  std::string answer;  // an interactive problem may have none
  std::shared_ptr<const TestRules> rules;
  std::size_t group{};
  double worth{};
};

struct Group {
  enum class Scoring { sum, min, max, all, custom };
  enum class Passing {
    all,
    any,
    always
  };                               // which of its parts must pass, for a group that it is a member of
  std::string name;                // empty for the one group of a problem without subtasks
  std::vector<std::size_t> tests;  // in rising order
  double worth{};
  Scoring scoring{};
  std::vector<std::size_t> depends_on;  // earlier groups
  bool stop_at_first_failure{};
  std::vector<std::size_t> members;  // earlier groups, in place of tests
  bool is_member{};                  // and so counts only through another
  Passing passing{};
  Words scorer_args;
};

// A program that comes with the problem.
struct AuthorProgram {
  const Language* language{};
  std::filesystem::path folder;
  Words sources;  // within the folder; the first is the main one
  Words files;    // all that the folder holds
  Words compiler_options;
  Words arguments;
  Limits limits;
  std::optional<Source> given;  // by a job, in place of the folder and the options
};

// A custom checker or an interactor.
struct Referee {
  enum class Convention { testlib, icpc, input_expected_actual, hustoj, lemon, qduoj, syzoj, cms };
  // How the score that it gives is read.
  enum class Points { relative, absolute, percent, hydro, none };
  AuthorProgram program;
  Convention convention{};
  Points points{};
  int passes{1};
  // Of a cms interactor, which is a manager: the copies of the solution, and whether those are given the
  // names of their pipes.
  int processes{1};
  bool names_pipes{};
};

// A problem's code that is built with each solution in one language.
struct GraderCode {
  struct Folder {
    std::filesystem::path path;
    Words files;
  };
  std::optional<Folder> hidden;  // for submissions, in place of the public one
  Folder open;
  std::string main;             // the entry point, if that is one of these files
  std::string solution;         // the name that the solution then has
  std::optional<Words> linked;  // the files that the compiler is given, if not all of the language's
};

struct LanguageRules {
  std::optional<double> time_factor;
  double memory_factor{1};
  std::optional<Words> compiler_options;
};

struct LlmBudget {
  std::int64_t max_calls{100};
  std::optional<std::int64_t> max_tokens;
  Words models;
  std::optional<std::string> channel;  // of a gateway that serves this job alone
};

// Calls the submission's functions and gives the score, in place of tests.
struct Evaluator {
  AuthorProgram program;
  Micros call_timeout{};
  bool network{};
  std::optional<LlmBudget> llm;
  std::map<std::string, std::string> environment;
  std::filesystem::path template_file;  // empty if there is none
};

enum class IoMode { stdio, file, interactive, function };
inline constexpr std::array io_mode_names{"stdio", "file", "interactive", "function"};

struct Problem {
  std::string id;
  std::string name;
  std::string file_prefix;
  TestRules rules;  // of the samples, and of tests that have no others
  double total_score{};
  Words languages;         // that are allowed and on
  Words usable_languages;  // those, and the others that an admin or a job may use
  std::optional<Words> compiler_options;
  std::map<std::string, LanguageRules> language_rules;
  std::map<std::string, GraderCode> graders;  // by language
  bool binary{};                              // its data is not text, so line ends and BOMs stay

  IoMode io_mode{};
  std::string input_file;  // empty: the standard stream
  std::string output_file;
  std::string harness;
  std::optional<Referee> checker;
  std::optional<Referee> interactor;
  std::optional<Evaluator> evaluator;
  std::vector<Group> groups;
  std::optional<AuthorProgram> scorer;  // of the groups whose scoring is custom
  bool stop_at_first_failure{};
  std::string definition;  // the fields behind this block, as text

  std::filesystem::path statement_file;
  std::filesystem::path public_folder;  // figures, attachments and the like
  Words public_files;
  std::filesystem::path sample_zip;
  std::size_t sample_count{};
  std::filesystem::path data_dir;
  std::vector<Test> tests;

  // Every file that a verdict depends on.
  std::vector<std::filesystem::path> secret_files() const;

  // Its own rules for a language, and else the language's.
  double time_factor_of(const Language& language) const;
  double memory_factor_of(const Language& language) const;
  std::optional<Words> options_of(const Language& language) const;
  // Null if it has none for that language.
  const GraderCode* grader_of(const Language& language) const;

  bool is_in_bank() const { return !statement_file.empty(); }
};

// With a solution's limits multiplied by the factors of its language.
std::shared_ptr<const Problem> with_factors_of(const Language& language,
                                               std::shared_ptr<const Problem> problem);

// By one group of tests that have the problem's rules and no files.
void replace_tests(Problem& problem, std::size_t count, double worth);

}  // namespace judged
