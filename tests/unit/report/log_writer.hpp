#pragma once

#include <initializer_list>
#include <string>

#include "report/log_reader.hpp"
#include "tests/unit/scratch.hpp"

// A log line with `fields` added. Of two fields with one name, the later counts.
inline std::string old_line(const std::string& tool, const std::string& problem, const std::string& fields) {
  return R"({"model_name":"m","mode":"iterative","tool":")" + tool + R"(","problem_id":")" + problem + '"' +
         (fields.empty() ? "" : ",") + fields + "}\n";
}

inline std::string line(const std::string& tool, const std::string& problem, const std::string& fields = "") {
  return old_line(tool, problem, (fields.empty() ? "" : fields + ",") + R"("format":1)");
}

inline const std::string ac =
    R"("verdict":"AC","score":100,"total_score":100,"test_summary":{"AC":4},"machine_failure":false)";
inline const std::string wa = R"("verdict":"WA","score":25,"total_score":100,"test_summary":{"AC":1,"WA":3},)"
                              R"("first_error_type":"WA","machine_failure":false)";

inline std::string id(const std::string& value) { return R"(,"submission_id":")" + value + '"'; }
inline std::string model(const std::string& name) { return R"(,"model_name":")" + name + '"'; }
inline std::string at(const std::string& time) { return R"(,"ts":"2025-03-01T)" + time + R"(Z")"; }
inline std::string attempt(int number) { return R"(,"submit_count":)" + std::to_string(number); }

class LogFolder : public Scratch {
 public:
  void log(const std::string& run, std::initializer_list<std::string> lines) const {
    std::string text;
    for (const std::string& one : lines) text += one;
    write(run + ".jsonl", text);
  }

  judged::report::Report report(const std::optional<std::string>& only_run = {}) const {
    return judged::report::LogReader{path()}.report({}, only_run);
  }
};
