#pragma once

#include <variant>

#include "base/units.hpp"
#include "model/source.hpp"

// A job that brings all that it needs, so that none of it touches the disk.
namespace judged {

inline constexpr Limits default_limits{std::chrono::seconds{1}, std::chrono::seconds{3}, mebibytes(256)};
inline constexpr Bytes max_plain_output = mebibytes(64);
inline constexpr Bytes max_fetched_bytes = mebibytes(64);
inline constexpr std::string_view scratch_folder = "/tmp/";

// With the wall time that goes with this CPU time unless a problem says otherwise.
constexpr Limits limits_of(Micros cpu, Bytes memory) {
  return {cpu, 2 * cpu + std::chrono::seconds{1}, memory};
}

// One run, which nobody checks.
struct PlainRun {
  std::string input;
  Words arguments;
  std::vector<File> files;  // in its working folder
  Limits limits{default_limits};
  Bytes max_output{max_plain_output};  // of each stream; more is OLE
  bool merge_errors{};                 // into its output, in the order written
  Words fetch;  // files to read once it has ended: relative to its working folder, or under scratch_folder
};

struct GivenTest {
  std::string input;
  std::string answer;
  std::optional<Limits> limits;
};

inline constexpr int most_managed_processes = 7;

struct GivenChecker {
  Source source;
  std::string convention;  // as in problems.json
  Limits limits{limits_of(std::chrono::seconds{10}, mebibytes(1024))};
  int processes{};     // if there are any it is a manager, with so many copies of the solution
  bool names_pipes{};  // to those copies, in place of their standard streams
};

// Tests of equal worth. The names are those of problems.json.
struct GivenTests {
  std::vector<GivenTest> tests;
  Limits limits{default_limits};
  std::string comparison{"tokens"};  // a built-in checker, for when there is no other
  std::optional<GivenChecker> checker;
  std::string harness;
  bool stop_at_first_failure{};
  bool check_syntax{true};  // without it, a script's syntax error is RE
  std::size_t
      kept_output{};  // of each test: this much of the start of its output, and of the end of its errors
};

struct Job {
  Source source;
  std::variant<PlainRun, GivenTests> work;
};

}  // namespace judged
