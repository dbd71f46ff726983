#include "judgectl/benchmarks/results_file.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <set>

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

std::optional<ResultsFile::Earlier> ResultsFile::earlier_result() {
  const auto line = next_whole_line();
  if (!line) return std::nullopt;
  try {
    const Row result{*line};
    return Earlier{
        result.text("fingerprint"),
        {result.raw("passed") == "true", result.has("base_passed") && result.raw("base_passed") == "true"}};
  } catch (const BadRow&) {
    refuse_line();
  }
}

void ResultsFile::end_earlier_results() {
  if (next_whole_line()) refuse_line();
  keep_only(kept_bytes_);
}

std::string ResultsFile::set_earlier_results_aside() {
  std::string aside = path_ + ".old";
  for (int number = 2; std::filesystem::exists(aside); ++number)
    aside = path_ + ".old" + std::to_string(number);
  const Fd copy = open_file(aside, O_WRONLY | O_CREAT | O_EXCL, 0644);
  copy_all(open_file(path_).get(), copy.get());
  if (::fsync(copy.get()) != 0) throw_errno("write " + aside);
  keep_only(0);
  return aside;
}

void ResultsFile::keep_only(std::uint64_t bytes) {
  if (::ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) throw_errno("write " + path_);
}

void ResultsFile::append(const JudgedSample& judged, const std::string& fingerprint) {
  const Sample& sample = judged.sample;
  const auto& [verdict, detail, failed_test] = judged.verdict;
  std::string line{start_of_result};
  std::set<std::string> keys{"format", "fingerprint", "base_passed"};
  const auto add = [&](const std::string& key, std::string_view value) {
    line += fmt::format("{}:{},", to_text(key), value);
    keys.insert(key);
  };
  add("task_id", sample.task_id);
  add("passed", to_text(verdict == Verdict::AC));
  if (judged.passed_base) add("base_passed", to_text(*judged.passed_base));
  add("status", to_text(verdict));
  add("result", to_text(verdict == Verdict::AC    ? "passed"
                        : verdict == Verdict::TLE ? "timed out"
                                                  : "failed: " + detail));
  if (verdict == Verdict::TLE) add("detail", to_text(detail));
  add(sample.is_completion ? "completion" : "solution", sample.code ? to_text(*sample.code) : "null");
  if (judged.extracted) add("extracted", to_text(*judged.extracted));
  for (const auto& [own_key, value] : sample.others) {
    std::string key = own_key;
    while (keys.contains(key)) key.insert(0, "sample_");
    add(key, value);
  }
  write_all(file_.get(), line + R"("fingerprint":")" + fingerprint + "\"}\n");
}

void ResultsFile::refuse_line() const {
  throw Refusal{"other_results",
                fmt::format("{}, line {}, is not the result of sample {}: the file belongs to other samples, "
                            "problems or limits. Choose another --out, or delete it to start again.",
                            path_, line_number_, line_number_)};
}

}  // namespace judged::ctl
