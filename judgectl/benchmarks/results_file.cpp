#include "judgectl/benchmarks/results_file.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include "base/file.hpp"

namespace judged::ctl {
namespace {

constexpr std::string_view start_of_result = R"({"format":1,)";

}  // namespace

ResultsFile::ResultsFile(const std::string& path) : path_{path} {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
    throw UsageError{"--out must be a regular file, which " + path + " is not."};
  file_ = open_file(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Refusal{"in_use",
                  "Another evaluation is writing " + path + ". Wait for it, or choose another --out."};
  earlier_.open(path, std::ios::binary);
  if (!earlier_) throw_errno("read " + path);
}

std::optional<std::string> ResultsFile::next_whole_line() {
  std::string line;
  if (!std::getline(earlier_, line)) {
    if (earlier_.bad()) throw_errno("read " + path_);
    return std::nullopt;
  }
  ++line_number_;
  if (!start_of_result.starts_with(line.substr(0, start_of_result.size()))) refuse_line();
  if (earlier_.eof()) return std::nullopt;
  kept_bytes_ += line.size() + 1;
  return line;
}

std::optional<bool> ResultsFile::earlier_result(const std::string& fingerprint) {
  const auto line = next_whole_line();
  if (!line) return std::nullopt;
  try {
    const Row result{*line};
    if (result.text("fingerprint") == fingerprint) return result.raw("passed") == "true";
  } catch (const BadRow&) {
    refuse_line();
  }
  refuse_line();
}

void ResultsFile::end_earlier_results() {
  if (next_whole_line()) refuse_line();
  if (::ftruncate(file_.get(), static_cast<off_t>(kept_bytes_)) != 0) throw_errno("write " + path_);
}

void ResultsFile::append(const Sample& sample, const std::string& fingerprint, const SampleVerdict& judged) {
  const auto& [verdict, detail] = judged;
  const bool passed = verdict == Verdict::AC;
  const std::string result = passed ? "passed" : verdict == Verdict::TLE ? "timed out" : "failed: " + detail;
  write_all(file_.get(),
            fmt::format(R"({}"task_id":{},"passed":{},"status":"{}","result":{},"{}":{},"fingerprint":"{}"}})"
                        "\n",
                        start_of_result, sample.task_id, passed, name_of(verdict), to_text(result),
                        sample.is_completion ? "completion" : "solution", to_text(sample.code), fingerprint));
}

void ResultsFile::refuse_line() const {
  throw Refusal{"other_results",
                fmt::format("{}, line {}, is not the result of sample {}: the file belongs to other samples, "
                            "problems or limits. Choose another --out, or delete it to start again.",
                            path_, line_number_, line_number_)};
}

}  // namespace judged::ctl
