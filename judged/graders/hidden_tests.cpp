#include "judged/graders/hidden_tests.hpp"

#include <fmt/core.h>

#include <mutex>
#include <thread>

#include "base/file.hpp"
#include "base/log.hpp"
#include "judged/graders/scoring.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

class HiddenTests : public std::enable_shared_from_this<HiddenTests> {
 public:
  HiddenTests(const Judge& judge, Entry entry, ProgressListener on_progress,
              std::function<void(Result)> on_done)
      : judge_{judge},
        entry_{std::move(entry)},
        problem_{*entry_.problem},
        on_progress_{std::move(on_progress)},
        on_done_{std::move(on_done)},
        stops_{problem_},
        judgement_{judge.blank_judgement(entry_)} {}

  void compile(int core) {
    if (abandoned()) return;
    on_progress_(0, problem_.tests.size());
    judge_.note_fingerprint(entry_, judgement_);
    Compilation compiled;
    note_failure(judge_.with_retries("compiling for " + problem_.id, [&] {
      compiled = judge_.compile(entry_, core);
      if (compiled.program) cast_ = judge_.cast(problem_, compiled.program, core);
    }));
    judgement_.runtime_version = entry_.language->version();
    if (!judgement_.failure && !compiled.program) {
      judgement_.verdict = Verdict::CE;
      judgement_.compile_output = std::move(compiled.diagnostics);
      return finish();
    }
    judgement_.tests.resize(problem_.tests.size());
    if (judgement_.failure) return finish();

    std::vector<Scheduler::Task> tasks;
    for (std::size_t index = 0; index < problem_.tests.size(); ++index) {
      tasks.emplace_back([self = shared_from_this(), index](int its_core) { self->test(index, its_core); });
    }
    judge_.scheduler().continue_with(entry_.lane, std::move(tasks));
  }

 private:
  bool abandoned() const { return entry_.abandoned && entry_.abandoned(); }

  void note_failure(std::optional<std::string> failure) {
    if (failure) judgement_.failure = {.message = std::move(*failure)};
  }

  // Of one version of the test, or it throws.
  TestResult run_point(const Test& test, int core) const {
    std::vector<std::string> files{problem_.data_dir / test.input};
    if (!test.answer.empty()) files.push_back(problem_.data_dir / test.answer);
    const auto stamps = [&] {
      std::string all;
      for (const std::string& file : files) all += stamp_of(AT_FDCWD, file);
      return all;
    };
    const std::string before = stamps();
    TestResult point = run_unguarded(test, core);
    // The run may have fallen between the changes of the input and of the answer.
    const auto being_edited = [&](const std::string& file) {
      return !has_settled(AT_FDCWD, file) && changed_at(AT_FDCWD, file) > judge_.started_at();
    };
    if (point.verdict != Verdict::AC && entry_.secrecy == Secrecy::bank &&
        std::ranges::any_of(files, being_edited))
      std::this_thread::sleep_for(settling_time);
    if (stamps() != before) throw std::runtime_error{test.input + " or its answer changed during its run"};
    return point;
  }

  TestResult run_unguarded(const Test& test, int core) const {
    const auto input = judge_.inputs().borrow(problem_.data_dir / test.input, problem_.binary);
    const Fd answer = test.answer.empty() ? sandbox::MemoryFile::sealed("").reopen()
                                          : open_file(problem_.data_dir / test.answer);
    const auto read_answer = [&] {
      ::lseek(answer.get(), 0, SEEK_SET);
      return normalised(reader_of(answer.get()), problem_.binary);
    };
    const TestRun result =
        run_test(cast_, {*test.rules, *input, read_answer, {file_size(answer.get())}, test.worth}, core);
    if (result.verdict == Verdict::IE)
      log::error(fmt::format("{} of {}: {}", test.input, problem_.id, result.message));
    const sandbox::Outcome& outcome = result.outcome;
    return {result.verdict,
            outcome.usage.cpu,
            outcome.usage.peak_memory,
            result.score,
            result.detail,
            result.message,
            {},
            {},
            {std::string{head(outcome.output.head, entry_.kept_output)}, "", outcome.output.total},
            {"", std::string{tail(outcome.error.tail, entry_.kept_output)}, outcome.error.total}};
  }

  void test(std::size_t index, int core) {
    if (abandoned()) return;
    std::unique_lock lock{mutex_};
    TestResult point{Verdict::SKIPPED};
    if (entry_.every_test || !stops_.skips(index)) {
      lock.unlock();
      point = {};
      auto failure = judge_.with_retries(fmt::format("test {} of {}", index + 1, problem_.id),
                                         [&] { point = run_point(problem_.tests[index], core); });
      lock.lock();
      note_failure(std::move(failure));
    }
    stops_.note(index, point.verdict);
    judgement_.tests[index] = std::move(point);
    on_progress_(++done_, problem_.tests.size());
    if (done_ < problem_.tests.size()) return;
    lock.unlock();
    if (!judgement_.failure) score(judgement_, problem_, judge_.config().failure_priority, entry_.every_test);
    finish();
  }

  void finish() {
    if (judge_.executor().alive()) on_done_(std::move(judgement_));
  }

  const Judge& judge_;
  Entry entry_;
  const Problem& problem_;
  ProgressListener on_progress_;
  std::function<void(Result)> on_done_;
  Cast cast_;
  std::mutex mutex_;
  Stops stops_;
  Result judgement_;
  std::size_t done_{};
};

}  // namespace

void start_hidden_tests(const Judge& judge, Entry entry, ProgressListener on_progress,
                        std::function<void(Result)> on_done) {
  const Lane lane = entry.lane;
  const auto job =
      std::make_shared<HiddenTests>(judge, std::move(entry), std::move(on_progress), std::move(on_done));
  judge.scheduler().add(lane, [job](int core) { job->compile(core); });
}

}  // namespace judged
