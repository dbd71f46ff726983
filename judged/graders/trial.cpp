#include "judged/graders/trial.hpp"

#include <algorithm>

#include "judged/bank/samples.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

class TrialJob : public std::enable_shared_from_this<TrialJob> {
 public:
  TrialJob(const Judge& judge, TrialRequest request, ProgressListener on_progress,
           std::function<void(Trial)> on_done)
      : judge_{judge},
        request_{std::move(request)},
        problem_{*request_.entry.problem},
        on_progress_{std::move(on_progress)},
        on_done_{std::move(on_done)} {}

  // The compilation, or one sample.
  void step(int core) {
    if (request_.entry.abandoned()) return on_done_({});
    bool more = false;
    if (judge_.with_retries("run_test on " + problem_.id,
                            [&] { more = cast_.solution ? run_next(core) : prepare(core); })) {
      trial_ = {};
    }
    if (!more) return on_done_(std::move(trial_));
    on_progress_(trial_.samples_run, end_ - next_ + trial_.samples_run);
    judge_.scheduler().continue_with(request_.entry.lane,
                                     {[self = shared_from_this()](int its_core) { self->step(its_core); }});
  }

 private:
  bool prepare(int core) {
    if (!request_.input) {
      samples_ = read_samples(problem_);
      next_ = request_.sample_no.value_or(1) - 1;
      end_ = request_.sample_no.value_or(samples_.size());
    }
    Compilation compiled = judge_.compile(request_.entry, core);
    trial_.verdict = Verdict::CE;
    trial_.compile_output = std::move(compiled.diagnostics);
    if (compiled.program) cast_ = judge_.cast(problem_, compiled.program, core);
    return compiled.program != nullptr;
  }

  bool run_next(int core) {
    // Only an evaluator could tell whether its problem's samples are answered rightly.
    if (request_.input || problem_.evaluator) {
      const std::string& text = request_.input ? *request_.input : samples_.at(next_).input;
      const auto input = to_sealed_file(normalised(reader_of(text), problem_.binary));
      trial_.shown = run_alone(cast_, input, core);
      trial_.verdict = trial_.shown->verdict;
      return false;
    }
    const Sample& sample = samples_.at(next_);
    const MemoryFile input = MemoryFile::sealed(sample.input);
    // A sample earns nothing, but a checker is told a worth and may give up to it.
    const double worth = std::ranges::max(problem_.tests, {}, &Test::worth).worth;
    TestRun result = run_test(
        cast_,
        {problem_.rules, input, [&] { return reader_of(sample.answer); }, {sample.answer.size()}, worth},
        core, true);
    trial_.verdict = result.verdict;
    ++trial_.samples_run;
    ++next_;
    const bool passed = trial_.verdict == Verdict::AC;
    if (!passed || !trial_.shown || result.outcome.usage.cpu > trial_.shown->outcome.usage.cpu) {
      trial_.shown = std::move(result);
      trial_.sample_no = next_;
    }
    return passed && next_ < end_;
  }

  const Judge& judge_;
  TrialRequest request_;
  const Problem& problem_;
  ProgressListener on_progress_;
  std::function<void(Trial)> on_done_;
  Cast cast_;
  std::vector<Sample> samples_;
  std::size_t next_{};
  std::size_t end_{1};
  Trial trial_;
};

}  // namespace

void start_trial(const Judge& judge, TrialRequest request, ProgressListener on_progress,
                 std::function<void(Trial)> on_done) {
  const Lane lane = request.entry.lane;
  const auto job =
      std::make_shared<TrialJob>(judge, std::move(request), std::move(on_progress), std::move(on_done));
  judge.scheduler().add(lane, [job](int core) { job->step(core); });
}

}  // namespace judged
