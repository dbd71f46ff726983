#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "model/source.hpp"
#include "model/verdict.hpp"

namespace judged::packages {

// A file on the disk, or the bytes themselves.
using Content = std::variant<std::string, std::filesystem::path>;

std::string bytes_of(const Content& content);
std::uint64_t size_of(const Content& content);

struct TestFiles {
  Content input;
  Content answer;
};

// What a label says of a solution's tests, taken together.
struct Expectation {
  using Verdicts = std::set<Verdict>;
  Verdicts permitted;           // each test has one of these; empty allows any
  Verdicts required;            // some test has one of these; empty asks nothing
  std::set<std::size_t> tests;  // the numbers of the tests that it is about; empty means all
  std::optional<double> min_score;
  std::optional<double> max_score;
  std::string scored_group;  // whose score those two bound, if not the problem's
  bool below_best_score{};
};

struct ExampleSolution {
  std::string file;  // its name within the package
  std::filesystem::path path;
  std::map<std::string, std::filesystem::path> further_files;
  std::string language;  // the one that its jury ran it in, if that is on; else its extension decides
  std::string label;
  std::vector<Expectation> expectations;  // all must hold; none if the label is unknown
  std::string skip_reason;                // why it cannot be judged, if it cannot
  bool sets_time_limit{};
};

// A generator, a validator or the solution that writes the answers.
struct PackageProgram {
  std::string name;  // within the package
  Source source;
  std::string obstacle;  // why it cannot be run, if it cannot
};

struct InputValidator {
  PackageProgram program;
  std::set<int> valid_exit_codes;
  std::vector<Words> arguments;         // for each test; or empty
  std::optional<int> broken_exit_code;  // by which it says that it is itself at fault
};

// How a format derives a time limit from the slowest accepted run, and how far past it a slow solution goes.
struct TimeRule {
  double multiplier = 2;
  double resolution = 1;
  double tle_margin = 1;
  double fallback = 1;  // seconds, if nothing can be measured
};

// A problem that is ready to be added to a bank, or to be sent to the daemon.
struct Draft {
  std::string id;
  Json entry = Json::object();  // for problems.json, without file_prefix and test_point_count
  std::string statement;        // Markdown
  std::vector<TestFiles> samples;
  std::vector<TestFiles> tests;                 // numbered from 1
  std::map<std::string, Content> files;         // the rest of data/<id>/, such as "checker/check.cpp"
  std::map<std::string, Content> public_files;  // for statement/<id>.files/, such as "figures/a.png"
  Words test_names;                             // as the package has them
  std::size_t generated_tests{};
  std::vector<InputValidator> validators;
  Words notes;  // sentences for the owner: what was assumed or left out
  std::vector<ExampleSolution> solutions;
  TimeRule time_rule;  // applies if `entry` has no time_limit_cpu
};

}  // namespace judged::packages
